if(NOT COMD_CUDA STREQUAL "OFF")
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(COMD_CUDA STREQUAL "OFF" OR (COMD_CUDA STREQUAL "AUTO" AND NOT CMAKE_CUDA_COMPILER))
  message(STATUS "Building without the CUDA back end")
  target_sources(comd PRIVATE src-cuda/absent.cpp)
  return()
endif()

# By default: machine code for Ampere, Hopper and, from CUDA 12.8, Blackwell; and PTX that the driver
# compiles for any other card from Turing on.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(default_architectures 75-virtual 80-real 90-real)
endif()
enable_language(CUDA)
if(default_architectures)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND default_architectures 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${default_architectures} CACHE STRING "GPUs to build for" FORCE)
endif()
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit 12 REQUIRED)

add_library(comd_cuda OBJECT
  src-cuda/backend.cu src-cuda/gpu.cu src-cuda/gpu_potential.cu src-cuda/pair_engine.cu
  src-cuda/full/engine.cu src-cuda/full/lists.cu src-cuda/half/engine.cu src-cuda/half/lists.cu
  src-cuda/mpi_transport.cu src-cuda/peer_transport.cu src-cuda/nccl_transport.cu)
target_include_directories(comd_cuda PRIVATE src-cuda)
target_link_libraries(comd_cuda PRIVATE comd_settings)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which accepts the standard, and passes no flag for it
  target_compile_options(comd_cuda PRIVATE -std=c++20)
endif()
target_compile_options(comd_cuda PRIVATE
  --fmad=false --extended-lambda --expt-relaxed-constexpr -lineinfo
  -Xcompiler=-ffp-contract=off,-Wall,-Wno-unknown-pragmas --Werror=cross-execution-space-call)
target_sources(comd PRIVATE $<TARGET_OBJECTS:comd_cuda>)
target_link_libraries(comd PRIVATE CUDA::cudart_static)
