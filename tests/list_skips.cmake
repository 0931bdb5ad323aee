# Run by ctest in the build folder, after the last test: prints what pytest skipped, and why.
file(GLOB logs Testing/Temporary/LastTest.log.tmp*)
foreach(log IN LISTS logs)
  file(STRINGS "${log}" skips REGEX "^SKIPPED ")
  foreach(skip IN LISTS skips)
    message("${skip}")
  endforeach()
endforeach()
