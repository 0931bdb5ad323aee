if(NOT COMD_CUDA STREQUAL "OFF")
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(COMD_CUDA STREQUAL "OFF" OR (COMD_CUDA STREQUAL "AUTO" AND NOT CMAKE_CUDA_COMPILER))
  message(STATUS "Building without the CUDA back end")
  target_sources(comd PRIVATE src-cuda/absent.cpp)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/architectures.cmake")
# This is the level for the host's side, which only launches kernels. Those are always optimised.
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "")
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit 12 REQUIRED)

set(cuda_options --fmad=false --extended-lambda --expt-relaxed-constexpr
  -Xcompiler=-ffp-contract=off,-Wall,-Wno-unknown-pragmas,-Wno-maybe-uninitialized
  --Werror=cross-execution-space-call)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(TRANSFORM rarer_collections PREPEND -Xcompiler= OUTPUT_VARIABLE for_host)
  list(APPEND cuda_options ${for_host})
endif()
if(CMAKE_BUILD_TYPE STREQUAL "RelWithDebInfo")
  list(APPEND cuda_options -lineinfo)
endif()
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which accepts the standard, and passes no flag for it
  list(APPEND cuda_options -std=c++20)
endif()
target_compile_options(comd_settings INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")

function(add_cuda_part name)
  list(TRANSFORM ARGN PREPEND src-cuda/)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE src-cuda)
  target_link_libraries(${name} PRIVATE comd_settings CUDA::toolkit)
  target_sources(comd PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# CMake joins no CUDA files by itself, and nvcc takes seconds over the headers of the smallest.
function(add_joined_files name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${ARGN})
  file(CONFIGURE OUTPUT generated/${name}.cu CONTENT "${includes}")
  target_sources(${name} PRIVATE "${PROJECT_BINARY_DIR}/generated/${name}.cu")
endfunction()

add_cuda_part(comd_cuda backend.cu tapes.cu gauges.cu trials.cu site_engine.cu
  mpi_transport.cpp peer_transport.cpp nccl_transport.cpp)
compile_together(comd_cuda "$<$<COMPILE_LANGUAGE:CXX>:-O2>")
add_joined_files(comd_cuda gpu.cu gpu_potential.cu pair_engine.cu full/lists.cu half/lists.cu)
add_cuda_part(comd_cuda_double full/engine.cu half/engine.cu)
add_cuda_part(comd_cuda_float)
add_joined_files(comd_cuda_float full/engine.cu half/engine.cu)
foreach(real double float)
  target_compile_definitions(comd_cuda_${real} PRIVATE COMD_REAL=${real})
endforeach()
target_link_libraries(comd PRIVATE CUDA::cudart_static)
