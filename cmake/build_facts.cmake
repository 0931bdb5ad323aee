# Writes what a report says of the build into a header. This file is also a script that runs at every
# build, since the commit changes without CMake's knowing.
if(CMAKE_SCRIPT_MODE_FILE)
  cmake_minimum_required(VERSION 3.22)
  if(EXISTS "${source}/.git")
    execute_process(COMMAND git -C "${source}" describe --always --dirty --abbrev=12 --exclude=*
      OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  file(CONFIGURE OUTPUT "${header}" CONTENT "#define COMD_COMMIT \"@commit@\"\n" @ONLY)
  return()
endif()

set(commit_header "${PROJECT_BINARY_DIR}/generated/commit.hpp")
add_custom_target(comd_commit BYPRODUCTS "${commit_header}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-Dsource=${PROJECT_SOURCE_DIR}" "-Dheader=${commit_header}"
    -P "${CMAKE_CURRENT_LIST_FILE}")
add_dependencies(comd comd_commit)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags
  ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${exact_arithmetic} ${sanitizers})
if(TARGET comd_cuda)
  set(nvcc "${CMAKE_CUDA_COMPILER_VERSION}")
  set(runtime "${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
endif()
file(CONFIGURE OUTPUT generated/build_facts.hpp @ONLY CONTENT [[
#define COMD_COMPILER "@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@"
#define COMD_FLAGS R"flags(@flags@)flags"
#define COMD_NVCC "@nvcc@"
#define COMD_CUDA_RUNTIME "@runtime@"
#define COMD_CUDA_ARCHITECTURES "@architectures@"
]])
