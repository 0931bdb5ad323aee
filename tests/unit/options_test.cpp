#include "cli/command_line.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "settings/flags.hpp"
#include "setup/chosen_settings.hpp"
#include "setup/file_plan.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

Options parse(const std::string& flags, const std::string& program = "CoMD") {
  std::istringstream line(program + " " + flags);
  return parseOptions({std::istream_iterator<std::string>(line), {}});
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in \"" << text << "\"";
}

testing::AssertionResult refusedFlags(const std::string& flags, const std::string& message) {
  try {
    refuseOverwriting(parse(flags), {});
    chosenSettings({}, parse(flags));
  } catch (const InputError& error) {
    return contains(error.what(), message) << " for " << flags;
  }
  return testing::AssertionFailure() << flags << " was accepted";
}

TEST(Options, PairPotentialIsChosenByItsKey) {
  EXPECT_EQ(parse("--pair lj").pair, "lj");
  EXPECT_THROW(parse("--pair none"), InputError);
  EXPECT_THROW(parse("-e --pair lj"), InputError);
}

TEST(Options, DefaultsAreThoseOfCoMD) {
  const Options options = parse("");
  EXPECT_FALSE(options.eam);
  EXPECT_EQ(options.cells, (Int3{20, 20, 20}));
  EXPECT_FALSE(options.steps);  // 100, or 10,000 with --minimize

  EXPECT_EQ(options.initialTemperature(), 600);
  const Settings settings = chosenSettings({}, options);
  EXPECT_EQ(settings.printRate, 10);
  EXPECT_EQ(settings.timeStep, 1);
  EXPECT_EQ(settings.potDir, "pots");
  EXPECT_EQ(settings.potName, "Cu_u6.eam");
  EXPECT_FALSE(options.grid);
  EXPECT_TRUE(options.given.empty());
  EXPECT_TRUE(options.notes.empty());
}

TEST(Options, ReadsTheFlagsOfCoMDInBothForms) {
  for (const char* flags :
       {"-e -x 3 -y 4 -z 5 -i 6 -j 7 -k 8 -N 9 -n 2 -D 0.5 -l 3.5 -T 300 -r 0.25 -d in -p Ni.eam "
        "-t setfl -S 0.125 -a 0",
        "--doeam --nx 3 --ny 4 --nz 5 --xproc 6 --yproc 7 --zproc 8 --nSteps 9 --printRate 2 "
        "--dt 0.5 --lat 3.5 --temp 300 --delta 0.25 --potDir in --potName Ni.eam "
        "--potType setfl --skinDistance 0.125 --gpuAsync 0"}) {
    const Options options = parse(flags);
    EXPECT_TRUE(options.eam);
    EXPECT_EQ(options.cells, (Int3{3, 4, 5}));
    EXPECT_EQ(options.grid, (Int3{6, 7, 8}));
    EXPECT_EQ(options.steps, 9);
    EXPECT_EQ(options.printRate, 2);
    EXPECT_EQ(options.timeStep, 0.5);
    EXPECT_EQ(options.latticeConstant, 3.5);
    EXPECT_EQ(options.temperature, 300);
    EXPECT_EQ(options.displacement, 0.25);
    EXPECT_EQ(options.potDir, "in");
    EXPECT_EQ(options.potName, "Ni.eam");
    EXPECT_EQ(options.skin, 0.125);
    EXPECT_EQ(options.overlap, false);
  }
}

TEST(Options, ReadsMaterialFlags) {
  const Options options = parse(
      "-e --elements Ni,Al --convention lammps --lattice hcp --composition Ni=0.75,Al=0.25 "
      "--vacuum 12 --thermostat langevin --damping 50 --target-temp 900 --precision mixed");
  EXPECT_EQ(options.elements, (std::vector<std::string>{"Ni", "Al"}));
  EXPECT_EQ(options.convention, Convention::lammps);
  EXPECT_EQ(options.lattice, Lattice::hcp);
  EXPECT_EQ(options.composition, (decltype(options.composition){{"Ni", 0.75}, {"Al", 0.25}}));
  EXPECT_EQ(options.vacuum, 12);
  EXPECT_EQ(options.thermostat, "langevin");
  EXPECT_EQ(options.damping, 50);
  EXPECT_EQ(options.targetTemperature, 900);
  EXPECT_EQ(options.precision, Precision::mixed);
}

TEST(Options, ReadsFileAndMachineFlags) {
  const Options options = parse(
      "--structure a --replicate 1,2,3 --json b --thermo c --dump d --dump-every 4 --checkpoint e "
      "--checkpoint-every 5 --check full --simd avx2 --gpu-aware-mpi --mpi-self-halo "
      "--gpu-shared-memory 48 --plan");
  EXPECT_EQ(
      options.structure + options.report + *options.thermo + *options.dump + *options.checkpoint,
      "abcde");
  EXPECT_EQ(options.replicate, (Int3{1, 2, 3}));
  EXPECT_EQ(options.dumpEvery, 4);
  EXPECT_EQ(options.checkpointEvery, 5);
  EXPECT_EQ(options.simd, "avx2");
  EXPECT_EQ(options.gpuSharedKib, 48);
  EXPECT_TRUE(*options.fullCheck && options.halo == "mpi" && *options.mpiSelfHalo &&
              options.planOnly);
}

TEST(Options, FollowsGetoptLong) {
  for (const char* flags : {"-x7", "--nx=7", "-ex 7", "-x 3 --nx 7", "-x +7", "-x 7 --"}) {
    EXPECT_EQ(parse(flags).cells.x, 7) << flags;
  }
  EXPECT_EQ(parse("-l -1").latticeConstant, -1);
  EXPECT_EQ(parse("--nSt 3").steps, 3);
  EXPECT_EQ(parse("-ex 7 --nSt 3").given,
            (std::map<std::string, Names>{{"doeam", {""}}, {"nx", {"7"}}, {"nSteps", {"3"}}}));
}

TEST(Options, WholeNumbersMayHaveAnExponent) {
  EXPECT_EQ(parse("-N 1e4").steps, 10'000);
  EXPECT_EQ(parse("-N 2.50E+3").steps, 2500);
  EXPECT_EQ(parse("--seed 9.007199254740993e15").seed, 9'007'199'254'740'993U);
}

/// `released` lists the long flags of one release.
void expectAbbreviationsOf(const std::string& released) {
  std::istringstream words(released);
  const std::vector<std::string> names{std::istream_iterator<std::string>(words), {}};
  for (const std::string& name : names) {
    // A value that is missing, or one too many, makes the message name the flag.
    const Flag& flag = *std::ranges::find(allFlags(), name, &Flag::name);
    const bool takesValue = !flag.valueName.empty();
    for (std::string start = name; !start.empty(); start.pop_back()) {
      const auto fits = [&](const std::string& other) { return other.starts_with(start); };
      if (start != name && std::ranges::count_if(names, fits) > 1) continue;
      EXPECT_TRUE(refusedFlags("--" + start + (takesValue ? "" : "=1"),
                               flag.label() + (takesValue ? " needs a value" : " takes no value")));
    }
  }
}

TEST(Options, EveryAbbreviationOfEveryReleaseKeepsItsMeaning) {
  const std::string first =
      "backend check checkpoint checkpoint-every composition convention damping delta doeam dt "
      "dump dump-every elements gpu-aware-mpi gpu-shared-memory gpuAsync gpuProfile help "
      "hilbert json lat lattice ljInterpolation method mpi-self-halo nSteps nx ny nz pair plan "
      "potDir potName potType precision printRate replicate restart simd skinDistance spline "
      "structure target-temp temp thermo thermostat usePairlist vacuum version xproc yproc "
      "zproc ";
  const std::string addedInSecond =
      "couple drain-list dump-columns dump-format duration expect-checksum final-temp "
      "force-tolerance freeze halo halo-timeout mass max-move max-time minimize msd no-yaml "
      "periodic pressure pressure-damping ramp-steps screen screen-timeout seed slow-below "
      "strain-rate stress stress-tolerance strict task-farm velocity-unit ";
  expectAbbreviationsOf(first);
  expectAbbreviationsOf(first + addedInSecond);
}

TEST(Options, FillsInWhatWasNotTyped) {
  EXPECT_EQ(parse("-j 2").grid, (Int3{1, 2, 1}));
  EXPECT_EQ(parse("-e -t setfl").potName, "Cu01.eam.alloy");
  EXPECT_EQ(chosenSettings({}, parse("--thermostat langevin -T 900")).targetTemperature, 900);
  EXPECT_FALSE(parse("--thermostat langevin --restart saved").targetTemperature);
}

TEST(Options, AcceptsTheEndsOfEachRange) {
  EXPECT_EQ(parse("-x 1000000").cells.x, 1'000'000);
  EXPECT_EQ(parse("-N 1000000000000000").steps, 1'000'000'000'000'000);
  EXPECT_EQ(parse("-N 0").steps, 0);
  EXPECT_EQ(parse("-T 0").temperature, 0);
  EXPECT_EQ(parse("-S 0").skin, 0);
  EXPECT_EQ(parse("-k 2147483647").grid, (Int3{1, 1, 2147483647}));
  EXPECT_EQ(parse("--composition A=0.333333,B=0.333333,C=0.333333").composition.size(), 3U);
}

TEST(Options, TheProgramsNameSetsTheDefaultBackend) {
  for (const char* name : {"CoMD-serial", "CoMD-mpi", "CoMD-openmp", "bin/CoMD-openmp-mpi"}) {
    EXPECT_EQ(parse("", name).backend, "openmp") << name;
  }
  EXPECT_EQ(parse("", "CoMD-cuda").backend, "cuda");
  EXPECT_EQ(parse("", "CoMD-cuda-mpi").backend, "cuda");
  EXPECT_EQ(parse("", "CoMD-cuda/CoMD").backend, "auto");
  EXPECT_EQ(parse("", "renamed").backend, "auto");
  EXPECT_EQ(parse("--backend cuda", "CoMD-mpi").backend, "cuda");
  EXPECT_EQ(parse("", "./bin/CoMD-mpi").programName, "CoMD-mpi");
}

TEST(Options, HonoursTheFlagsOfCoMDCudaThatMeanSomethingHere) {
  EXPECT_EQ(parse("-m cpu_nl", "CoMD-cuda").backend, "openmp");
  EXPECT_EQ(parse("-m cpu_nl -m cta_cell", "CoMD-cuda").backend, "cuda");
  EXPECT_EQ(parse("-s -N 50").steps, 0);
  EXPECT_TRUE(parse("-m cpu_nl -s -a 1 -S 0.1").notes.empty());
}

TEST(Options, NotesFlagsWithoutEffectInOneLine) {
  const auto notes = parse("-m warp_atom_nl -HLIP").notes;
  ASSERT_EQ(notes.size(), 1U);
  for (const char* part : {"no effect", "-m", "-H", "-L", "-I", "-P"}) {
    EXPECT_TRUE(contains(notes[0], part));
  }
}

TEST(Options, WarnsOfEamFlagsWithoutEam) {
  for (const std::string flags :
       {"-p Ni.eam", "-t setfl", "-d in", "--elements Ni", "--convention lammps"}) {
    const auto notes = parse(flags).notes;
    ASSERT_EQ(notes.size(), 1U) << flags;
    EXPECT_TRUE(notes[0].starts_with("Warning: Lennard-Jones is running"));
    EXPECT_TRUE(parse(flags + " -e").notes.empty());
    EXPECT_TRUE(parse(flags + " --restart saved").notes.empty());
  }
}

TEST(Options, HelpAndVersionCancelTheOtherFlags) {
  EXPECT_TRUE(parse("-x 0 --dump-every 2 -h stray").help);
  EXPECT_TRUE(parse("--version -T").version);
}

TEST(Options, RefusesWordsThatAreNoFlags) {
  EXPECT_TRUE(refusedFlags("-e --bogus", "unknown flag '--bogus'"));
  EXPECT_TRUE(refusedFlags("-e -q", "unknown flag '-q'"));
  EXPECT_TRUE(refusedFlags("-x 2 -eqs", "unknown flag -q in '-eqs'"));
  EXPECT_TRUE(refusedFlags("-é", "unknown flag '-é'"));
  EXPECT_TRUE(refusedFlags("--pot a", "'--pot' could mean --potDir or --potName or --potType"));
  EXPECT_TRUE(refusedFlags("-x 20 30 -e", "'30' is neither"));
  EXPECT_TRUE(refusedFlags("-- -e", "'-e' is neither"));
  EXPECT_TRUE(refusedFlags("-e -x", "-x (--nx) needs a value"));
  EXPECT_TRUE(refusedFlags("--json", "--json needs a value"));
  EXPECT_TRUE(refusedFlags("--doeam=1", "-e (--doeam) takes no value"));
  EXPECT_TRUE(refusedFlags("--plan=1", "--plan takes no value"));
}

TEST(Options, RefusesBadValuesNamingFlagAndValue) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"-x",
       {"0", "-1", "4.9", "1.5e0", "1e-1", "e1", "1e", "1e19", "0x10", "20a", "1000001",
        "4294967316", "+-1", "+", "-y"}},
      {"-i", {"0", "2147483648"}},
      {"-N", {"-1", "1000000000000001", "99999999999999999999"}},
      {"-n", {"0"}},
      {"-T", {"1,500", "-5", "inf", "1e999", "600K"}},
      {"-D", {"0", "-1", "nan"}},
      {"-l", {"0", "-0", "-inf"}},
      {"-r", {"-0.1", "1001"}},
      {"-S", {"-0.1", "1.1"}},
      {"-a", {"2"}},
      {"-t", {"fs"}},
      {"-m", {"fastest"}},
      {"--json", {"-e"}},
      {"--seed", {"-1", "1.5", "9223372036854775808"}},
      {"--mass", {"Cu", "Cu=0.01", "Cu=1,Cu=2"}},
      {"--velocity-unit", {"m/s"}},
      {"--vacuum", {"-1"}},
      {"--damping", {"0"}},
      {"--target-temp", {"-1"}},
      {"--dump-every", {"0"}},
      {"--gpu-lists", {"both"}},
      {"--gpu-shared-memory", {"0"}},
      {"--backend", {"gpu"}},
      {"--replicate", {"2", "2,2,2,2", "2,,2"}},
      {"--elements", {"Ni,", "-e", "A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q"}},
      {"--composition", {"Ni", "Ni=", "=1", "Ni=0.5,Ni=0.5", "Ni=0.75,Al=0.24999", "Ni=75,Al=25"}},
  };
  for (const auto& [flag, values] : cases) {
    for (const std::string& value : values) {
      const std::string flags = fmt::format("{} {}", flag, value);
      EXPECT_TRUE(refusedFlags(flags, fmt::format("not '{}'", value)));
      EXPECT_TRUE(refusedFlags(flags, flag + " "));
    }
  }
  EXPECT_TRUE(refusedFlags("--composition Ni=1,Al=0", "--composition needs a number above 0"));
  EXPECT_TRUE(refusedFlags("--replicate 2,0,2", "--replicate needs a whole number"));
  EXPECT_TRUE(refusedFlags("--dump=", "--dump needs a path"));
  EXPECT_TRUE(refusedFlags("-i 2048 -j 1024 -k 1024", "-i 2048 -j 1024 -k 1024"));
}

TEST(Options, RefusesContradictions) {
  for (const std::string flags :
       {"-x 2", "-y 2", "-z 2", "-l 3", "--lattice bcc", "--composition Cu=1"}) {
    const std::string flag = flags.substr(0, flags.find(' '));
    EXPECT_TRUE(
        refusedFlags(flags + " --structure a", "--structure cannot be combined with " + flag));
    EXPECT_TRUE(refusedFlags(flags + " --restart a", "--restart cannot be combined with " + flag));
  }
  for (const std::string flags : {"-r 1", "--vacuum 1", "--structure b", "--replicate 1,1,1"}) {
    EXPECT_TRUE(refusedFlags(flags + " --restart a", "--restart cannot be combined with"));
  }
  EXPECT_TRUE(refusedFlags("--replicate 2,2,2", "--replicate needs --structure"));
  EXPECT_TRUE(refusedFlags("--dump-every 2", "--dump-every needs --dump"));
  EXPECT_TRUE(refusedFlags("--checkpoint-every 2", "--checkpoint-every needs --checkpoint"));
  EXPECT_TRUE(refusedFlags("--damping 2", "--damping needs --thermostat langevin"));
  EXPECT_TRUE(refusedFlags("--restart a --thermostat none --target-temp 2", "--target-temp needs"));
  EXPECT_TRUE(refusedFlags("-m cpu_nl --backend cuda", "cannot be combined with --backend cuda"));
  EXPECT_EQ(parse("--restart a --damping 2 -D 3").damping, 2);
}

TEST(Options, ReadsLayersToFreeze) {
  const std::vector<Layer> layers =
      parse("--freeze z<3 --freeze 2<=y<5 --freeze -1e1>=x").freeze.layers;
  ASSERT_EQ(layers.size(), 3U);
  EXPECT_EQ(std::tuple(layers[0].axis, layers[0].low, layers[0].high),
            std::tuple(2, -HUGE_VAL, std::nextafter(3, 0)));
  EXPECT_EQ(std::tuple(layers[1].axis, layers[1].low, layers[1].high),
            std::tuple(1, 2, std::nextafter(5, 0)));
  EXPECT_EQ(std::tuple(layers[2].axis, layers[2].high), std::tuple(0, -10));
  for (const std::string layer :
       {"z", "w<3", "1<z>3", "z<nan", "z=3", "z<", "<z", "1z<3", "z<<3", "1<2<z", "x<y"})
    EXPECT_TRUE(refusedFlags("--freeze " + layer, "--freeze"));
}

TEST(Options, ReadsAxesAndStrainRates) {
  EXPECT_EQ(parse("--periodic zx").periodic, (Axes{true, false, true}));
  EXPECT_EQ(parse("--periodic none").periodic, Axes{});
  EXPECT_EQ(parse("--strain-rate z=0.01,xy=-1 --strain-rate x=2").strainRate,
            (Triangle{{2, 0, 0.01}, {-1, 0, 0}}));
  for (const std::string flags : {"--periodic xx", "--periodic w", "--strain-rate 0.01",
                                  "--strain-rate zx=1", "--couple x,w", "--max-move 3"})
    EXPECT_TRUE(refusedFlags(flags, flags.substr(0, flags.find(' '))));
}

TEST(Options, RefusesToWriteOverAnotherFileOfTheRun) {
  EXPECT_TRUE(refusedFlags("--json a --thermo ./a", "--json and --thermo name the same file"));
  EXPECT_TRUE(
      refusedFlags("--dump a --checkpoint a", "--dump and --checkpoint name the same file"));
  EXPECT_TRUE(
      refusedFlags("--structure a --dump b/../a", "--structure and --dump name the same file"));
  EXPECT_TRUE(refusedFlags("--restart a --json a", "--restart and --json name the same file"));
  EXPECT_TRUE(refusedFlags("-e -p a --dump pots/a", "(--potName) and --dump name the same file"));
  EXPECT_TRUE(refusedFlags("--checkpoint a --json a.partial", "--json and the temporary file of"));
  EXPECT_TRUE(
      refusedFlags("--checkpoint a --restart a.partial", "--restart and the temporary file of"));
  EXPECT_EQ(parse("--restart a --checkpoint a").checkpoint, "a");
}

TEST(Options, SeesThroughLinksToAnInputFile) {
  const std::string file = fmt::format("{}options-{}.xyz", testing::TempDir(), getpid());
  const std::string link = file + ".link";
  std::ofstream(file) << "1\n";
  std::filesystem::create_hard_link(file, link);
  EXPECT_THROW(refuseOverwriting({.structure = file, .dump = link}, {}), InputError);
  std::filesystem::remove(link);
  std::filesystem::remove(file);
}

TEST(Options, HelpAndManualNameEveryFlag) {
  std::ostringstream manual;
  manual << std::ifstream(COMD_SOURCE_DIR "/docs/options.md").rdbuf();
  const std::string help = usage("CoMD");
  for (const Flag& flag : allFlags()) {
    const std::string letter = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "";
    const std::string forms = fmt::format("{}--{}", letter, flag.name);
    EXPECT_TRUE(contains(help, forms + " "));
    const std::string row = fmt::format("| `{}{}", forms, flag.valueName.empty() ? '`' : ' ');
    EXPECT_NE(manual.str().find(row), std::string::npos) << forms;
  }
}

TEST(Options, TheExamplesOfHelpAreAccepted) {
  std::string help = usage("PROGRAM");
  for (std::size_t place = 0; (place = help.find("\\\n")) != std::string::npos;) {
    help.erase(place, 2);
  }
  std::istringstream lines(help.substr(help.find("Examples:")));
  int examples = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find("PROGRAM");
    if (start == std::string::npos) continue;
    EXPECT_TRUE(parse("", line.substr(start)).notes.empty()) << line;
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace comd
