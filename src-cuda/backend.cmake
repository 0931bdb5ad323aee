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

set(cuda_options --fmad=false --extended-lambda --expt-relaxed-constexpr -lineinfo
  -Xcompiler=-ffp-contract=off,-Wall,-Wno-unknown-pragmas,-Wno-maybe-uninitialized
  --Werror=cross-execution-space-call)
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

add_cuda_part(comd_cuda backend.cu gpu.cu gpu_potential.cu pair_engine.cu full/lists.cu half/lists.cu
  mpi_transport.cpp peer_transport.cpp nccl_transport.cpp)
foreach(real double float)
  add_cuda_part(comd_cuda_${real} full/engine.cu half/engine.cu)
  target_compile_definitions(comd_cuda_${real} PRIVATE COMD_REAL=${real})
endforeach()
target_link_libraries(comd PRIVATE CUDA::cudart_static)
