add_library(comd_openmp OBJECT
  src-openmp/backend.cpp src-openmp/dispatch.cpp src-openmp/pair_engine.cpp src-openmp/parts.cpp
  src-openmp/site_engine.cpp src-openmp/trials.cpp)
set(kernels_of_parts src-openmp/parts.cpp src-openmp/trials.cpp)
set_source_files_properties(${kernels_of_parts} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT COMD_SANITIZE)  # whose own level compiles in half the time
  set_source_files_properties(${kernels_of_parts} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endif()
set_property(SOURCE src-openmp/trials.cpp APPEND PROPERTY  # whose search is worth vectors
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
compile_together(comd_openmp -O3)
# This keeps large structs, such as an atom's state or several vectors, in registers.
set(large_structs --param=sra-max-scalarization-size-Ospeed=2048)
target_compile_options(comd_openmp PRIVATE $<$<CXX_COMPILER_ID:GNU>:${large_structs}>)
target_link_libraries(comd_openmp PRIVATE comd_settings OpenMP::OpenMP_CXX hwy::hwy)
target_sources(comd PRIVATE $<TARGET_OBJECTS:comd_openmp>)
target_link_libraries(comd PRIVATE hwy::hwy)

set(gcc_tuning
  ${large_structs}
  -fno-tree-ter  # keep the operations of interleaved vectors in their order
  -fno-tree-scev-cprop)  # do not work out again where a short loop's pointers ended

set(optimisation -O3)
if(COMD_SANITIZE)  # watching the scope of every temporary vector would take minutes to compile
  set(optimisation -O1 -fno-sanitize-address-use-after-scope)
endif()

# The kernels, once for each instruction set. They are always optimised: see kernels.cpp.
function(add_kernels name)
  add_library(comd_${name} OBJECT src-openmp/kernels.cpp src-openmp/site_kernels.cpp)
  target_link_libraries(comd_${name} PRIVATE comd_settings hwy::hwy)
  target_compile_definitions(comd_${name} PRIVATE COMD_SIMD=${name} COMD_SIMD_NAME="${name}")
  target_compile_options(comd_${name} PRIVATE ${optimisation} -Wno-psabi ${ARGN}
    -fno-tree-vectorize  # which would stage atoms with slow gather instructions
    "$<$<CXX_COMPILER_ID:GNU>:${gcc_tuning}>")
  target_sources(comd PRIVATE $<TARGET_OBJECTS:comd_${name}>)
endfunction()

add_kernels(portable -DCOMD_SIMD_PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -march=haswell -maes -mtune=skylake)
  add_kernels(avx512 -march=skylake-avx512 -maes)
  if(COMD_SANITIZE)  # which takes minutes to compile into kernels, in vain if they cannot run here
    file(STRINGS /proc/cpuinfo has_avx512 REGEX "avx512bw" LIMIT_COUNT 1)
    if(NOT has_avx512)
      set_property(TARGET comd_avx512 PROPERTY COMD_UNWATCHED ON)
    endif()
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_kernels(neon -march=armv8-a+crypto)  # Highway asks for AES, which the kernels never use
endif()
