# All that is needed to build and test without root:
#   conda env create -f environment.yml && conda activate comd && scripts/run -e
# The CUDA back end is built if nvcc is on PATH, from a module or from conda-forge's cuda-toolkit.
name: comd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - openmpi
  - libhwy
  - fmt >=9,<12
  - yaml-cpp
  - nlohmann_json
  - zlib
  - gtest
  - python >=3.11
  - pytest
  - matplotlib-base
  - pyyaml
  - ase
variables:
  COMD_INSTALL: "no" # keeps scripts/run and scripts/test away from apt-get
