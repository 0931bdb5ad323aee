# The package comd. In a build folder it is put together in python/, which PYTHONPATH can name.
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
function(add_native_module name)
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN ${name}
    ${native_sources} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${COMD_UNITY})
  target_link_libraries(${name} PRIVATE comd)
  target_compile_definitions(${name} PRIVATE COMD_MODULE=${name})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic LINKER:--as-needed)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/comd" INSTALL_RPATH_USE_LINK_PATH ON)
  if(SKBUILD)
    install(TARGETS ${name} LIBRARY DESTINATION comd)
  endif()
endfunction()

# The usual module never starts MPI. Its stand-in comes first, so the linker leaves the MPI files out.
add_native_module(_native $<TARGET_OBJECTS:comd_one_rank>)
if(COMD_MPI)
  add_native_module(_native_mpi)
endif()

if(SKBUILD)
  set_target_properties(CoMD PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS CoMD RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  install(PROGRAMS ../scripts/comd-validate ../scripts/comd-bench ../scripts/comd-plot comd-lmp
    DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  install(DIRECTORY ../scripts/comd_tools ../pots DESTINATION "${SKBUILD_DATA_DIR}/share/comd"
    PATTERN __pycache__ EXCLUDE)
  install(FILES ../README.md DESTINATION "${SKBUILD_DATA_DIR}/share/doc/comd")
  install(FILES ../pots/README.md DESTINATION "${SKBUILD_DATA_DIR}/share/doc/comd/pots")
  install(DIRECTORY ../docs ../examples DESTINATION "${SKBUILD_DATA_DIR}/share/doc/comd"
    PATTERN __pycache__ EXCLUDE)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" comd/*.py)
  foreach(module IN LISTS modules)
    configure_file(${module} ${module} COPYONLY)
  endforeach()
endif()
