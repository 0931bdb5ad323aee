target_sources(comd PRIVATE
  src-openmp/backend.cpp src-openmp/dispatch.cpp src-openmp/pair_engine.cpp)
target_link_libraries(comd PRIVATE hwy::hwy)

# The kernels, once for each instruction set. They are always optimised: see kernels.cpp.
function(add_kernels name)
  add_library(comd_${name} OBJECT src-openmp/kernels.cpp)
  target_link_libraries(comd_${name} PRIVATE comd_settings hwy::hwy)
  target_compile_definitions(comd_${name} PRIVATE COMD_SIMD=${name} COMD_SIMD_NAME="${name}")
  target_compile_options(comd_${name} PRIVATE -O3 -Wno-psabi ${ARGN}
    # Lets GCC keep structs of several vectors in registers.
    $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=2048>)
  target_sources(comd PRIVATE $<TARGET_OBJECTS:comd_${name}>)
endfunction()

add_kernels(portable -DCOMD_SIMD_PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -march=haswell -maes -mtune=skylake)
  add_kernels(avx512 -march=skylake-avx512 -maes)
endif()
