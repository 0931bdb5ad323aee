# Install rules, and the .deb and tarball that "cpack" makes of them.
#
# The folders are fixed rather than taken from GNUInstallDirs, because the scripts look for their
# package in ../share/comd. That also lets an install be moved.

# Libraries from conda or a module must still be found when that is not loaded.
set_target_properties(CoMD PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS CoMD RUNTIME DESTINATION bin)

set(staging "${PROJECT_BINARY_DIR}/install-staging")
file(MAKE_DIRECTORY "${staging}/bin" "${staging}/share/man/man1")
foreach(name IN LISTS COMD_OTHER_NAMES)
  file(CREATE_LINK CoMD "${staging}/bin/${name}" SYMBOLIC)
  if(NOT name STREQUAL comd-lmp)
    file(CREATE_LINK CoMD.1 "${staging}/share/man/man1/${name}.1" SYMBOLIC)
  endif()
endforeach()
install(CODE "
  include([[${CMAKE_CURRENT_LIST_DIR}/man_page.cmake]])
  foreach(name CoMD comd-lmp)
    write_man_page([[$<TARGET_FILE_DIR:CoMD>]] \${name} [[${PROJECT_VERSION}]] [[${staging}/share/man/man1]])
  endforeach()
")
install(DIRECTORY "${staging}/bin" "${staging}/share" DESTINATION .)

install(PROGRAMS scripts/comd-validate scripts/comd-bench scripts/comd-plot DESTINATION bin)
install(DIRECTORY scripts/comd_tools pots DESTINATION share/comd PATTERN __pycache__ EXCLUDE)
install(FILES README.md DESTINATION share/doc/comd)
install(FILES pots/README.md DESTINATION share/doc/comd/pots)
install(DIRECTORY docs examples DESTINATION share/doc/comd PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME comd)
set(CPACK_PACKAGE_CONTACT "The comd maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Molecular dynamics of metals on CPUs and GPUs")
set(CPACK_PACKAGE_DESCRIPTION
    "A drop-in CoMD that gives the same bits on every back end and rank count.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS python3)
if(COMD_MPI)
  if(MPI_CXX_LIBRARIES MATCHES mpich)
    string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "mpich, ")
  else()
    string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, ")
  endif()
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-matplotlib)
if(COMD_FOR_THIS_MACHINE AND COMD_FOR_THIS_MACHINE STREQUAL CMAKE_CUDA_ARCHITECTURES)
  set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_BINARY_DIR}/one_kind.cmake")
  file(WRITE "${CPACK_PRE_BUILD_SCRIPTS}"
    [[message(WARNING "This build is for one kind of GPU; the preset 'package' has them all.")]])
endif()
include(CPack)
