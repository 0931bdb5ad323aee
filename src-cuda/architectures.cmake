# The kinds of GPU to build for, unless CMAKE_CUDA_ARCHITECTURES or CUDAARCHS names them. Each kind
# takes as long as all the rest of the build.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  return()
endif()

# Those of the numbers in `text`, such as 9.0 or 90, that this nvcc has machine code for.
function(known_architectures result text)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
  string(REPLACE "." "" text "${text}")
  string(REGEX MATCHALL "[0-9]+" numbers "${text}")
  list(REMOVE_DUPLICATES numbers)
  foreach(number IN LISTS numbers)
    if(known MATCHES "sm_${number}\n")
      list(APPEND ${result} ${number}-real)
    endif()
  endforeach()
  set(${result} ${${result}} PARENT_SCOPE)
endfunction()

if(COMD_ALL_GPUS OR SKBUILD)
  # Ampere, Hopper and Blackwell; and PTX that the driver compiles for any other card from Turing on.
  set(kinds 75-virtual)
  known_architectures(kinds "80 90 100 120")
else()
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards ERROR_QUIET)
  known_architectures(kinds "${cards}")
  if(NOT kinds)
    set(kinds 90)
    message(STATUS "No GPU was found, so this build is for Hopper and later; CUDAARCHS chooses others")
  endif()
  set(COMD_FOR_THIS_MACHINE "${kinds}" CACHE INTERNAL "")
endif()
set(CMAKE_CUDA_ARCHITECTURES ${kinds} CACHE STRING "GPUs to build for")
