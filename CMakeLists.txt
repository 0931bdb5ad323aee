cmake_minimum_required(VERSION 3.22)
project(CoMD VERSION 2.0.0 LANGUAGES CXX)

set(COMD_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
option(COMD_SANITIZE "Build the host code with AddressSanitizer and UBSan" OFF)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)  # before yaml-cpp 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# What all code is built with. The same bits everywhere need every rounding to stay as written.
add_library(comd_settings INTERFACE)
target_include_directories(comd_settings INTERFACE src)
target_link_libraries(comd_settings INTERFACE fmt::fmt)
target_compile_options(comd_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-fast-math;-fno-math-errno;-fno-trapping-math;-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")
if(COMD_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(comd_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-Og;-g1>")
  target_link_options(comd_settings INTERFACE ${sanitizers})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(comd STATIC ${core_sources})
target_link_libraries(comd
  PUBLIC comd_settings OpenMP::OpenMP_CXX
  PRIVATE MPI::MPI_CXX nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
set_source_files_properties(src/io/builtin_potentials.cpp PROPERTIES
  COMPILE_DEFINITIONS COMD_POTS_DIR="${PROJECT_SOURCE_DIR}/pots"
  OBJECT_DEPENDS "${PROJECT_SOURCE_DIR}/pots/Cu_u6.eam;${PROJECT_SOURCE_DIR}/pots/Cu01.eam.alloy")
set_source_files_properties(src/version.cpp PROPERTIES
  COMPILE_DEFINITIONS COMD_VERSION="${PROJECT_VERSION}")

include(src-openmp/backend.cmake)
include(src-cuda/backend.cmake)

add_executable(CoMD src/main.cpp)
target_link_libraries(CoMD PRIVATE comd)
set(COMD_OTHER_NAMES CoMD-serial CoMD-mpi CoMD-openmp CoMD-openmp-mpi CoMD-cuda CoMD-cuda-mpi)
foreach(name IN LISTS COMD_OTHER_NAMES)
  add_custom_command(TARGET CoMD POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink CoMD "$<TARGET_FILE_DIR:CoMD>/${name}")
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/packaging.cmake)
