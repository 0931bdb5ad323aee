cmake_minimum_required(VERSION 3.22)
project(CoMD VERSION 2.2.0 LANGUAGES CXX)

set(COMD_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set(COMD_MPI ON CACHE STRING "Build with MPI: ON, AUTO or OFF; without it, a run has one rank")
option(COMD_ALL_GPUS "Build for every kind of GPU, and not just for this machine's" OFF)
option(COMD_UNITY "Compile related files together, which is far quicker" ON)
option(COMD_PYTHON "Build the Python package, as pip does" OFF)
option(COMD_SANITIZE "Build the host code with AddressSanitizer and UBSan" OFF)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # the Python package links the same objects
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(cmake/dependencies.cmake)

# What all code is built with. The same bits everywhere need every rounding to stay as written.
set(exact_arithmetic -ffp-contract=off -fno-fast-math -fno-math-errno -fno-trapping-math)
# GCC spends a tenth of its time collecting its own garbage, unless it may keep more.
set(rarer_collections --param=ggc-min-expand=200 --param=ggc-min-heapsize=786432)
add_library(comd_settings INTERFACE)
target_include_directories(comd_settings INTERFACE src "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(comd_settings INTERFACE fmt::fmt)
target_compile_options(comd_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${exact_arithmetic};-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;${rarer_collections}>")
if(COMD_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  set(watched "$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:COMD_UNWATCHED>>>>")
  target_compile_options(comd_settings INTERFACE "$<${watched}:${sanitizers};-Og;-g1>")
  target_link_options(comd_settings INTERFACE ${sanitizers})
endif()

# The library: all of src/ but its two clients and the two ways to talk to other ranks.
add_library(comd STATIC src/support/build.cpp)
target_link_libraries(comd PUBLIC comd_settings OpenMP::OpenMP_CXX PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "^src/(cli/|script/|parallel/mpi/|parallel/serial/|support/build)")

# Most of the time that a file takes goes into the templates of its headers, which files share when
# they are compiled as one.
function(compile_together target level)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${COMD_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${level}>)
endfunction()

# A part takes those of the remaining sources that match its pattern.
macro(add_library_part name level pattern)
  set(part_sources ${library_sources})
  list(FILTER part_sources INCLUDE REGEX "${pattern}")
  list(REMOVE_ITEM library_sources ${part_sources})
  add_library(${name} OBJECT ${part_sources})
  compile_together(${name} ${level})
  target_link_libraries(${name} PRIVATE
    comd_settings OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json ZLIB::ZLIB)
  target_sources(comd PRIVATE $<TARGET_OBJECTS:${name}>)
endmacro()

add_library_part(comd_parts -O2 "^src/parts/|plain_parts|gauge_audit")
add_library_part(comd_core -O2 "^src/(methods|checks|domain|backend|parallel|physics|support)/")
# What is done for each atom of a file is worth optimising, and what is done once a stage is not.
add_library_part(comd_files -O2 "structure|overlaps|read(er|ing)\\.|writer|xyz|text_|line_|dump|frame")
add_library_part(comd_added -O1 "part_json|_parts\\.")
add_library_part(comd_stages -O1 "")
set_source_files_properties(src/formats/builtin_potentials.cpp src/formats/bundled_figures.cpp
  PROPERTIES COMPILE_DEFINITIONS COMD_ROOT="${PROJECT_SOURCE_DIR}")
set_source_files_properties(src/formats/builtin_potentials.cpp PROPERTIES
  OBJECT_DEPENDS "${PROJECT_SOURCE_DIR}/pots/Cu_u6.eam;${PROJECT_SOURCE_DIR}/pots/Cu01.eam.alloy")
set_source_files_properties(src/formats/bundled_figures.cpp PROPERTIES
  OBJECT_DEPENDS "${PROJECT_SOURCE_DIR}/scripts/comd_tools/reference.csv")
set_source_files_properties(src/support/version.cpp PROPERTIES
  COMPILE_DEFINITIONS COMD_VERSION="${PROJECT_VERSION}")
include(cmake/catalogs.cmake)

file(GLOB one_rank_sources CONFIGURE_DEPENDS src/parallel/serial/*.cpp)
add_library(comd_one_rank OBJECT EXCLUDE_FROM_ALL ${one_rank_sources})
target_link_libraries(comd_one_rank PRIVATE comd_settings)
if(COMD_MPI)
  file(GLOB mpi_sources CONFIGURE_DEPENDS src/parallel/mpi/*.cpp)
  add_library(comd_mpi OBJECT ${mpi_sources})
  compile_together(comd_mpi -O2)
  target_link_libraries(comd_mpi PRIVATE comd_settings MPI::MPI_CXX)
  target_sources(comd PRIVATE $<TARGET_OBJECTS:comd_mpi>)
  target_link_libraries(comd INTERFACE $<LINK_ONLY:MPI::MPI_CXX>)
else()
  target_sources(comd PRIVATE $<TARGET_OBJECTS:comd_one_rank>)
endif()

include(src-openmp/backend.cmake)
include(src-cuda/backend.cmake)
include(cmake/build_facts.cmake)

# The interpreter of LAMMPS's scripts is a client of the library, and so is the program.
file(GLOB_RECURSE script_sources CONFIGURE_DEPENDS src/script/*.cpp)
add_library(comd_script STATIC ${script_sources})
compile_together(comd_script -O1)
set_target_properties(comd_script PROPERTIES UNITY_BUILD_BATCH_SIZE 26)
target_link_libraries(comd_script PUBLIC comd PRIVATE nlohmann_json::nlohmann_json)
find_path(STB_FOLDER stb_image_write.h PATH_SUFFIXES stb DOC "Without it, a script's images must be PPM")
if(STB_FOLDER)
  target_include_directories(comd_script SYSTEM PRIVATE "${STB_FOLDER}")
  target_compile_definitions(comd_script PRIVATE COMD_PICTURES)
endif()
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(comd_cli STATIC ${cli_sources})
compile_together(comd_cli -O1)
target_link_libraries(comd_cli PUBLIC comd_script PRIVATE nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
add_executable(CoMD src/cli/main.cpp)
target_link_libraries(CoMD PRIVATE comd_cli)
set(COMD_OTHER_NAMES CoMD-serial CoMD-mpi CoMD-openmp CoMD-openmp-mpi CoMD-cuda CoMD-cuda-mpi
  comd-lmp)
foreach(name IN LISTS COMD_OTHER_NAMES)
  add_custom_command(TARGET CoMD POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink CoMD "$<TARGET_FILE_DIR:CoMD>/${name}")
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(COMD_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  include(cmake/packaging.cmake)
endif()
