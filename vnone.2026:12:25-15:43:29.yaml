program:
  name: "vnone"
  version: "2.0.0"
  date: "2026-12-25T15:43:29+0000"
options:
  potential: "EAM"
  potential_file: "pots/Cu_u6.eam, funcfl"
  convention: "comd"
  elements:
    - "Cu"
  cutoff: 4.949999999999989
  atoms_from: "5 x 5 x 5 fcc cells of 3.615 Angstroms"
  cells: [5, 5, 5]
  box: [18.074999999999818, 18.074999999999818, 18.074999999999818]
  temperature: 600.0
  displacement: 0.0
  steps: 100
  print_rate: 10
  time_step_fs: 1.0
  thermostat: "none"
  damping_fs: ~
  target_temperature: ~
  precision: "double"
  skin: 0.5
  overlap: true
  gpu_aware_mpi: false
  mpi_self_halo: false
  check: "sample"
hardware:
  host: "vm"
  backend: "openmp"
  device: "AMD EPYC, avx2 kernels"
  ranks: 1
  grid: [1, 1, 1]
  threads: 2
rows:
  - step: 0
    time_fs: 0.0
    total_energy: -3.460523233091417
    potential_energy: -3.538079224691417
    kinetic_energy: 0.0775559915999999
    temperature: 599.9999999999993
    pressure_gpa: 0.7879033191857756
    atoms: 500
    checksum: "95062ff27e299cde"
  - step: 10
    time_fs: 10.0
    total_energy: -3.460522427698381
    potential_energy: -3.5300621787858355
    kinetic_energy: 0.06953975108745475
    temperature: 537.9835882657047
    pressure_gpa: 1.067532180744549
    atoms: 500
    checksum: "512f4f915348e4dd"
  - step: 20
    time_fs: 20.0
    total_energy: -3.460523941371233
    potential_energy: -3.510264828767048
    kinetic_energy: 0.04974088739581502
    temperature: 384.81272461080897
    pressure_gpa: 1.7406803192199216
    atoms: 500
    checksum: "3457ae9423f7da5d"
  - step: 30
    time_fs: 30.0
    total_energy: -3.4605273963809413
    potential_energy: -3.489445524537678
    kinetic_energy: 0.028918128156736826
    temperature: 223.72065054019754
    pressure_gpa: 2.40068145589637
    atoms: 500
    checksum: "fc45fa6fc66a2ba5"
  - step: 40
    time_fs: 40.0
    total_energy: -3.4605319169207096
    potential_energy: -3.4784219388339688
    kinetic_energy: 0.017890021913258957
    temperature: 138.40340283851614
    pressure_gpa: 2.704585117482656
    atoms: 500
    checksum: "ab966effd83a4514"
  - step: 50
    time_fs: 50.0
    total_energy: -3.4605362363867966
    potential_energy: -3.4801919260623064
    kinetic_energy: 0.01965568967550993
    temperature: 152.06321990093616
    pressure_gpa: 2.580124096632353
    atoms: 500
    checksum: "c8497a2775f8c409"
  - step: 60
    time_fs: 60.0
    total_energy: -3.4605382063616523
    potential_energy: -3.488773806097703
    kinetic_energy: 0.028235599736050707
    temperature: 218.44037439436755
    pressure_gpa: 2.2443199412633885
    atoms: 500
    checksum: "eb92aae753d9322f"
  - step: 70
    time_fs: 70.0
    total_energy: -3.460537259211633
    potential_energy: -3.496026130135218
    kinetic_energy: 0.03548887092358486
    temperature: 274.55419129926923
    pressure_gpa: 1.9829132350983627
    atoms: 500
    checksum: "351e968850511ae9"
  - step: 80
    time_fs: 80.0
    total_energy: -3.460534043592197
    potential_energy: -3.4981389570812924
    kinetic_energy: 0.03760491348909565
    temperature: 290.9246291353896
    pressure_gpa: 1.9399214943719785
    atoms: 500
    checksum: "84e2ef4cbcb637ea"
  - step: 90
    time_fs: 90.0
    total_energy: -3.4605319210423446
    potential_energy: -3.496672433172394
    kinetic_energy: 0.03614051213004972
    temperature: 279.5955132630892
    pressure_gpa: 2.0350978516698426
    atoms: 500
    checksum: "5d415eb51f70965e"
  - step: 100
    time_fs: 100.0
    total_energy: -3.460530230964232
    potential_energy: -3.495553602644969
    kinetic_energy: 0.03502337168073694
    temperature: 270.95292800617307
    pressure_gpa: 2.123331753666507
    atoms: 500
    checksum: "88828acf02bbac8a"
timers:
  total:
    calls: 1
    seconds: 0.048828647
    min: 0.048828647
    max: 0.048828647
    mean: 0.048828647
    stdev: 0.0
  loop:
    calls: 1
    seconds: 0.024213502
    min: 0.024213502
    max: 0.024213502
    mean: 0.024213502
    stdev: 0.0
  timestep:
    calls: 10
    seconds: 0.023317466000000002
    min: 0.023317466000000002
    max: 0.023317466000000002
    mean: 0.023317466000000002
    stdev: 0.0
  position:
    calls: 100
    seconds: 0.0028160649999999987
    min: 0.0028160649999999987
    max: 0.0028160649999999987
    mean: 0.0028160649999999987
    stdev: 0.0
  velocity:
    calls: 11
    seconds: 0.00027217899999999994
    min: 0.00027217899999999994
    max: 0.00027217899999999994
    mean: 0.00027217899999999994
    stdev: 0.0
  redistribute:
    calls: 101
    seconds: 0.004236807000000003
    min: 0.004236807000000003
    max: 0.004236807000000003
    mean: 0.004236807000000003
    stdev: 0.0
  atomHalo:
    calls: 101
    seconds: 0.003045069
    min: 0.003045069
    max: 0.003045069
    mean: 0.003045069
    stdev: 0.0
  neighborList:
    calls: 3
    seconds: 0.001054734
    min: 0.001054734
    max: 0.001054734
    mean: 0.001054734
    stdev: 0.0
  force:
    calls: 101
    seconds: 0.017210316
    min: 0.017210316
    max: 0.017210316
    mean: 0.017210316
    stdev: 0.0
  eamHalo:
    calls: 101
    seconds: 0.0008995339999999999
    min: 0.0008995339999999999
    max: 0.0008995339999999999
    mean: 0.0008995339999999999
    stdev: 0.0
  commHalo:
    calls: 0
    seconds: 0.0
    min: 0.0
    max: 0.0
    mean: 0.0
    stdev: 0.0
  commReduce:
    calls: 111
    seconds: 1.4106000000000005e-05
    min: 1.4106000000000005e-05
    max: 1.4106000000000005e-05
    mean: 1.4106000000000005e-05
    stdev: 0.0
results:
  atoms: 500
  initial_energy: -3.460523233091417
  final_energy: -3.460530230964232
  checksum: "88828acf02bbac8a"
  verdict: "PASS"
  reasons: []
  atoms_per_us: 2.064963589323015
  ns_per_day: 356.8257082350169
  list_builds: 3
  migrations: 0
  backend_bytes: 1780640
  peak_host_bytes: 21827584
