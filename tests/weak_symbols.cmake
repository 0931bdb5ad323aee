# Fails if any file in OBJECT, compiled for the instruction set SIMD, defines a function that the linker could
# hand to other code: see src-openmp/kernels.cpp.
string(REPLACE "," ";" OBJECT "${OBJECT}")
execute_process(COMMAND "${NM}" --defined-only ${OBJECT}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)

# Mangled names. A function in the namespace, or a template of one of its types, holds this.
string(LENGTH "${SIMD}" length)
set(own "6openmp${length}${SIMD}")
if(NOT symbols MATCHES "${own}7kernels")
  message(FATAL_ERROR "${OBJECT} does not hold the ${SIMD} kernels")
endif()

string(REGEX MATCHALL " W [^\n]+" shared "${symbols}")
list(FILTER shared EXCLUDE REGEX "${own}")
if(shared)
  list(JOIN shared "\n" shared)
  message(FATAL_ERROR "Weak functions outside comd::openmp::${SIMD} (c++filt reads them):\n${shared}")
endif()
