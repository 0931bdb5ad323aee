function(add_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${COMD_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PRIVATE .)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)  # they take longer to compile than to run
  target_link_libraries(${name} PRIVATE comd_cli ${ARGN})
endfunction()

add_test_program(comd_unit_tests unit GTest::gtest_main)
target_compile_definitions(comd_unit_tests PRIVATE COMD_BUILT_FROM="${PROJECT_SOURCE_DIR}")
target_compile_options(comd_unit_tests PRIVATE
  "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/unit/source_tree.hpp\"")
add_test_program(comd_engine_tests engine GTest::gtest)
if(TARGET comd_cuda)
  target_sources(comd_engine_tests PRIVATE engine/cuda/elementary_test.cu)
endif()
if(COMD_MPI)
  target_compile_definitions(comd_engine_tests PRIVATE COMD_HAS_MPI)
  target_link_libraries(comd_engine_tests PRIVATE MPI::MPI_CXX)
  add_test_program(comd_faulty faults MPI::MPI_CXX)
  # The long name is Steering::plan.
  target_link_options(comd_faulty PRIVATE
    LINKER:--wrap=_ZNK4comd8Steering4planEldRKNS_3BoxERKNS_8ReadingsE)
  if(TARGET comd_cuda)
    target_sources(comd_faulty PRIVATE faults/cuda/driver.cpp)
    target_link_libraries(comd_faulty PRIVATE CUDA::cudart_static)
    foreach(function cudaIpcOpenMemHandle cudaDriverGetVersion cudaLaunchKernelExC dlsym)
      target_link_options(comd_faulty PRIVATE LINKER:--wrap=${function})
    endforeach()
  endif()
  add_test_program(comd_fleet fleet MPI::MPI_CXX)
  # It has hosts and cards of its own. The long names are countGpus and openCudaBackend.
  target_link_options(comd_fleet PRIVATE LINKER:--wrap=gethostname LINKER:--wrap=_ZN4comd9countGpusEv
    LINKER:--wrap=_ZN4comd15openCudaBackendERKNS_11GpuSettingsE)
  # One file stands in for both of the driver's libraries.
  foreach(library cuda nvidia-ml)
    add_library(mock_${library} MODULE fleet/driver/mock_driver.cpp)
    set_target_properties(mock_${library} PROPERTIES OUTPUT_NAME ${library} SUFFIX .so.1
      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mock-driver")
    add_dependencies(comd_fleet mock_${library})
  endforeach()
  # The build without MPI, at the price of a link: the stand-in comes first, so the linker never
  # takes the library's MPI files.
  add_executable(comd_without_mpi ../src/cli/main.cpp $<TARGET_OBJECTS:comd_one_rank>)
  target_link_libraries(comd_without_mpi PRIVATE comd_cli)
endif()

set(environment
  COMD_PROGRAM=$<TARGET_FILE:CoMD>
  COMD_FAULTY=$<TARGET_FILE_DIR:CoMD>/comd_faulty
  COMD_MPI=$<BOOL:${COMD_MPI}>
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_mpi_yield_when_idle=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

function(add_project_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1800)
endfunction()

add_project_test(unit comd_unit_tests)

# A last argument "slow" puts a test in the tier that scripts/test leaves out.
function(add_engine_test name filter ranks threads)
  set(name engine.${name}.${ranks}x${threads})
  if(ranks GREATER 1)
    if(NOT COMD_MPI)
      return()
    endif()
    set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
  endif()
  add_project_test(${name} ${launcher} $<TARGET_FILE:comd_engine_tests> --gtest_filter=${filter})
  set_property(TEST ${name} APPEND PROPERTY
    ENVIRONMENT OMP_NUM_THREADS=${threads} OMP_WAIT_POLICY=passive)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS "${ARGN}")
endfunction()

# One entry for each back end, so that ctest shows those that this machine lacks as skipped.
foreach(backend avx512 avx2 portable cuda cudaPeer cuda4KiB cuda48KiB cudaHalf cudaHalfPeer
                cudaHalf48KiB)
  add_engine_test(${backend} */${backend} 1 3)
endforeach()
# Ranks share out their work by the same code on every instruction set.
foreach(backend avx512 avx2)
  add_engine_test(${backend} */${backend} 3 1 slow)
endforeach()
foreach(backend portable cuda)
  add_engine_test(${backend} */${backend} 3 1)
  add_engine_test(${backend} */${backend} 2 1 slow)
  add_engine_test(${backend} */${backend} 8 1 slow)
endforeach()
add_engine_test(reading SharedReading.* 1 2)
add_engine_test(reading SharedReading.* 3 3)

add_engine_test(library Library.*:LiveSimulation.* 1 2)
add_engine_test(library Library.*:LiveSimulation.* 3 1)
add_engine_test(parts Parts* 1 2)
add_engine_test(someParts Parts*/npt:Parts*/deposit:Parts*/rdf:Parts*/forceBetween:Parts*/swap 3 1)
add_engine_test(parts Parts* 3 1 slow)
add_engine_test(parts Parts* 4 1 slow)
if(TARGET comd_cuda)
  add_engine_test(elementary Elementary.* 1 1)
endif()

set(pytest "${Python3_EXECUTABLE}" -m pytest -ra -p no:cacheprovider)
add_project_test(layers ${pytest} tests/layers)
add_project_test(tools ${pytest} tests/tools)
set(scripts tests/program/scripts)
add_project_test(program ${pytest} tests/program --ignore ${scripts} -m "not long")
add_project_test(scripts ${pytest} ${scripts} -m "not long")
set(half "ensembles or recipes or methods or screen")  # by time, so that two cores are busy
set(teams "test_screen_teams or test_screen_network")
add_project_test(program.long1 ${pytest} tests/program -m long -k "(${half}) and not (${teams})")
add_project_test(program.long2 ${pytest} tests/program -m long -k "not (${half})")
add_project_test(manual ${pytest} tests/manual)
set_tests_properties(program.long1 program.long2 manual PROPERTIES LABELS slow COST 100)
# On busy cores a healthy team is as slow as one with a bad link.
add_project_test(program.teams ${pytest} tests/program -m long -k "${teams}")
set_tests_properties(program.teams PROPERTIES LABELS slow RUN_SERIAL ON)
set_tests_properties(program PROPERTIES COST 200)  # the longest, so it starts first
if(COMD_MPI)
  add_project_test(faults ${pytest} tests/faults)
endif()
# ctest hides the output of a suite that passes, so it is told to list pytest's skips at its end.
set(list_skips "\"${CMAKE_COMMAND}\" -P \"${CMAKE_CURRENT_SOURCE_DIR}/list_skips.cmake\"")
file(WRITE "${PROJECT_BINARY_DIR}/CTestCustom.cmake"
  "set(CTEST_CUSTOM_POST_TEST [[${list_skips}]])\n")

# A sanitizer's instrumentation leaves functions behind that are otherwise inlined.
foreach(simd avx2 avx512)
  if(TARGET comd_${simd} AND NOT COMD_SANITIZE)
    add_project_test(symbols.${simd} "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" -DSIMD=${simd}
      "-DOBJECT=$<JOIN:$<TARGET_OBJECTS:comd_${simd}>,$<COMMA>>" -P tests/weak_symbols.cmake)
  endif()
endforeach()
