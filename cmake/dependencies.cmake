# Like find_package, but a library that is missing is named with the ways to get it. All that are
# missing are named in one go. Further arguments go to find_package.
macro(require_package name debian conda)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    string(APPEND missing_packages
      "  ${name}: apt-get install ${debian}, or conda install -c conda-forge ${conda}\n")
  endif()
endmacro()

require_package(OpenMP "g++ (for Clang, libomp-dev)" cxx-compiler COMPONENTS CXX)
require_package(fmt libfmt-dev fmt)
require_package(hwy libhwy-dev libhwy)
require_package(nlohmann_json nlohmann-json3-dev nlohmann_json)
require_package(yaml-cpp libyaml-cpp-dev yaml-cpp)
require_package(ZLIB zlib1g-dev zlib)
set(MPI_CXX_SKIP_MPICXX ON)
if(COMD_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS CXX)
  set(COMD_MPI ${MPI_FOUND})
elseif(COMD_MPI)
  require_package(MPI libopenmpi-dev "openmpi; -DCOMD_MPI=OFF does without" COMPONENTS CXX)
endif()
if(BUILD_TESTING)
  require_package(GTest libgtest-dev "gtest; -DBUILD_TESTING=OFF does without")
  require_package(Python3 python3 "python; -DBUILD_TESTING=OFF does without" COMPONENTS Interpreter)
endif()
if(COMD_PYTHON)
  require_package(Python python3-dev python 3.10
    COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
endif()
if(missing_packages)
  message(FATAL_ERROR "CoMD needs these, which were not found:\n${missing_packages}"
    "For one that is installed elsewhere, load its module or add its prefix to CMAKE_PREFIX_PATH.")
endif()

if(NOT TARGET yaml-cpp::yaml-cpp)  # before yaml-cpp 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
