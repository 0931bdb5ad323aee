#include "formats/structure_file.hpp"

#include <sstream>

#include "physics/atoms.hpp"
#include "reader_promises.hpp"
#include "reader_testing.hpp"
#include "structure_samples.hpp"

namespace comd {
namespace {

using namespace samples;
using Cell = std::array<Vec3, 3>;

Structure read(const std::string& text) {
  std::istringstream stream(text);
  return readWhole(stream, "sample");
}

testing::AssertionResult refused(const std::string& text, std::string_view phrase) {
  return throwsPhrase([&] { read(text); }, phrase);
}

std::string oneAtom(const std::string& keys, const std::string& atom) {
  return "1\nLattice=\"4 0 0 0 5 0 0 0 6\" " + keys + "\n" + atom + "\n";
}

TEST(ExtendedXyz, ReadsBoxTypesAndAtoms) {
  const Structure structure = read(xyz);
  EXPECT_EQ(structure.cell, (Cell{{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}}));
  EXPECT_EQ(elements(structure), "Ni;Cu;");
  EXPECT_EQ(structure.types[1].line, 4u);
  EXPECT_EQ(structure.motion, Structure::Motion::velocity);
  ASSERT_EQ(structure.atoms.size(), 3u);
  EXPECT_EQ(structure.atoms[0].position, (Vec3{0.5, 1.5, 2.5}));
  EXPECT_EQ(structure.atoms[0].motion, (Vec3{1000, 2000, -4000}));
  EXPECT_EQ(structure.atoms[2].id, 2u);
  EXPECT_EQ(structure.atoms[2].line, 5u);
  EXPECT_EQ(structure.atoms[2].type, 0);
}

TEST(ExtendedXyz, ConvertsMomentaFromAseUnits) {
  constexpr double aseFemtosecond = 0.09822694788464063;  // ase.units.fs
  const std::string columns = "Properties=species:S:1:pos:R:3:momenta:R:3";
  const Structure bare = read(oneAtom(columns, "Cu 0 0 0 1 0 0"));
  EXPECT_EQ(bare.motion, Structure::Motion::momentum);
  EXPECT_NEAR(bare.atoms.at(0).motion.x, aseFemtosecond, 1e-8);
  const Structure massive = read(oneAtom(columns + ":masses:R:1", "Cu 0 0 0 1 0 0 50"));
  EXPECT_EQ(massive.motion, Structure::Motion::momentumPerMass);
  EXPECT_NEAR(massive.atoms.at(0).motion.x, aseFemtosecond / 50, 1e-10);
  EXPECT_TRUE(refused(oneAtom(columns + ":masses:R:1", "Cu 0 0 0 1 0 0 0"), "line 3: a mass"));
}

TEST(ExtendedXyz, HonoursOriginAndColumnOrder) {
  const Structure structure =
      read(oneAtom("Origin=\"-1 0 2\" Properties=id:I:1:pos:R:3:Z:I:1", "9 1 2 3 13"));
  EXPECT_EQ(structure.atoms.at(0).position, (Vec3{2, 2, 1}));
  EXPECT_EQ(elements(structure), "Al;");
  EXPECT_EQ(structure.motion, Structure::Motion::none);
}

TEST(ExtendedXyz, NumberedTypesAreUnnamed) {
  for (const std::string& text : {oneAtom("", "2 0 0 0"), oneAtom("", "Type_2 0 0 0"),
                                  oneAtom("Properties=type:I:1:pos:R:3", "2 0 0 0")}) {
    EXPECT_EQ(elements(read(text)), ";;");
    EXPECT_EQ(read(text).atoms.at(0).type, 1);
  }
  EXPECT_TRUE(refused(replaced(xyz, "Cu", "2"), "line 4: some atoms have a named type"));
}

TEST(ExtendedXyz, OtherSpellingsChangeNothing) {
  for (const std::string& text : {
           "\xEF\xBB\xBF" + xyz,
           replaced(xyz, "\n", "\r\n"),
           replaced(xyz, " ", "\t"),
           xyz + "\n\n",
           xyz.substr(0, xyz.size() - 1),
           oneAtom("", "Al 0 0 0") + xyz,
           replaced(xyz, "Lattice=", R"(note="a \" pbc=F" empty= lattice = )"),
           replaced(xyz, "\"4 0 0 0 5 0 0 0 6\"", "[[4, 0, 0], [3e-16, 5, 0], [0, 0, 6]]"),
           replaced(xyz, "\"T T T\"", "[True, True, True]"),
           replaced(xyz, "velo:R:3", "vel:R:3 Timestep=0"),
       }) {
    EXPECT_TRUE(same(read(text), read(xyz))) << text;
  }
}

TEST(ExtendedXyz, TheExactSpellingOfAKeyWins) {
  for (const char* keys : {"lattice=fcc", R"(LATTICE="9 0 0 0 9 0 0 0 9")", "origin=experiment",
                           "properties=elastic", R"(PBC="F F F")"}) {
    EXPECT_TRUE(same(read(replaced(xyz, "Lattice", keys + std::string(" Lattice"))), read(xyz)));
    EXPECT_TRUE(same(read(replaced(xyz, "T\"", "T\" " + std::string(keys))), read(xyz))) << keys;
  }
  EXPECT_TRUE(same(read(replaced(xyz, "Lattice", "LATTICE=fcc lattice")), read(xyz)));
  EXPECT_EQ(read(replaced(xyz, "pbc=\"T", "PBC=\"F")).periodic, (Axes{false, true, true}));
  EXPECT_EQ(read("1\nlattice=fcc\nCu 0 0 0\n").periodic, Axes{});
  const Structure both = read(oneAtom("Properties=species:S:1:pos:R:3:Pos:R:3", "Cu 1 2 3 0 0 0"));
  EXPECT_EQ(both.atoms.at(0).position, (Vec3{1, 2, 3}));
}

TEST(ExtendedXyz, OnlyTheLastFrameNeedsToBeWhole) {
  for (const std::string& earlier : damagedFrames()) {
    EXPECT_TRUE(same(read(earlier + xyz), read(xyz))) << earlier;
    EXPECT_TRUE(refused(xyz + earlier, "sample, line ")) << earlier;
  }
  // However the last frame is cut off, the one before it must not take its place.
  for (std::size_t size = 1; size < xyz.rfind(' '); ++size) {
    EXPECT_TRUE(refused(xyz + xyz.substr(0, size), "sample, line ")) << size;
  }
}

TEST(ExtendedXyz, AFrameMayBeAppendedToATornOne) {
  const std::string earlier = replaced(xyz, "Ni", "Al");
  for (std::size_t size = 2; size < xyz.size(); ++size) {
    EXPECT_TRUE(same(read(earlier + earlier.substr(0, size) + xyz), read(xyz))) << size;
  }
  EXPECT_TRUE(refused(xyz.substr(0, xyz.size() - 4) + oneAtom("", "Cu 0 0 0"), "sample, line "));
}

TEST(ExtendedXyz, ReadsHeldAtoms) {
  const auto with = [](const std::string& column, const std::string& values) {
    return oneAtom("Properties=species:S:1:pos:R:3:id:I:1:" + column, "Cu 0 0 0 40 " + values);
  };
  const auto held = [&](const std::string& column, const std::string& values) {
    return read(with(column, values)).atoms.at(0).held;
  };
  EXPECT_EQ(held("move_mask:L:1", "F"), heldWholly);
  EXPECT_EQ(held("move_mask:L:3", "T T False"), 4U);
  EXPECT_EQ(held("Selective_Dynamics:I:3", "1 0 1"), 2U);
  EXPECT_EQ(held("fixed:L:1", "T"), heldWholly);
  EXPECT_EQ(held("move_mask:L:3", "T T T"), 0U);
  EXPECT_EQ(held("fixed:I:1", "0"), 0U);
  EXPECT_TRUE(refused(with("move_mask:L:1", "no"), "must be T or F"));
}

TEST(ExtendedXyz, ReadsAnyCellAndOpenAxes) {
  EXPECT_EQ(read(replaced(xyz, "4 0 0 0 5", "4 2 0 1 5")).cell,
            (Cell{{{4, 2, 0}, {1, 5, 0}, {0, 0, 6}}}));
  EXPECT_EQ(read(replaced(xyz, "T T T", "T T F")).periodic, (Axes{true, true, false}));
  const Structure cluster = read("1\nplain\nCu 0 0 0\n");
  EXPECT_EQ(cluster.periodic, Axes{});
  EXPECT_EQ(cluster.cell, Cell{});
}

TEST(ExtendedXyz, SaysWhatItPassesOver) {
  const auto with = [](const std::string& more, const std::string& values) {
    return read(oneAtom("Properties=species:S:1:pos:R:3" + more, "Cu 0 0 0 " + values));
  };
  using Warnings = std::vector<std::string>;
  EXPECT_EQ(with(":velo:R:3:momenta:R:3", "1 1 1 0 0 0").warnings,
            Warnings{"the column 'velo' is ignored in favour of 'momenta'"});
  EXPECT_EQ(with(":positions:R:3", "1 1 1").warnings,
            Warnings{"the column 'pos' is ignored in favour of 'positions'"});
  EXPECT_EQ(with(":vx:R:1:vy:R:1:vz:R:1", "1 1 1").warnings.size(), 1u);
  EXPECT_EQ(with(" units=bohr", "").warnings, Warnings{"the key units='bohr' is ignored"});
  EXPECT_EQ(with(":forces:R:3 units=metal energy=-3", "1 1 1").warnings, Warnings{});
  EXPECT_EQ(with(":initial_charges:R:1", "0.5").firstChargeLine, 3u);
  EXPECT_EQ(with(":initial_charges:R:1", "0.0").firstChargeLine, Structure::noLine);
}

TEST(ExtendedXyz, RefusesWithTheLineAndCause) {
  EXPECT_TRUE(refused(replaced(xyz, "0 5 0", "0 0 0"), "line 2: the box's length along y"));
  EXPECT_TRUE(refused(replaced(xyz, "T T T", "T T"), "line 2: pbc"));
  EXPECT_TRUE(refused(replaced(xyz, "T T T\"", "T T T"), "line 2: a quote"));
  EXPECT_TRUE(refused(replaced(xyz, "pbc", "Lattice=\"1 0 0 0 1 0 0 0 1\" pbc"), "given twice"));
  EXPECT_TRUE(refused(replaced(xyz, "pos:R:3", "pos:R:2"), "pos must have a width of 3"));
  EXPECT_TRUE(refused(replaced(xyz, "1.5", "1,5"), "line 3: a coordinate"));
  EXPECT_TRUE(refused(replaced(xyz, "1.5", "1e30"), "line 3: the atom is more than"));
  EXPECT_TRUE(refused(replaced(xyz, "500", "nan"), "line 5: a velocity"));
  EXPECT_TRUE(refused(replaced(xyz, "Cu 1", "Cu"), "line 4: atom 2 of 3 should have 7 columns"));
  EXPECT_TRUE(refused("99999999999" + xyz, "line 5: the file ends after 3 of"));
  EXPECT_TRUE(refused("2" + xyz.substr(1), "line 5: there are more atoms"));
}

TEST(LammpsData, ReadsBoxTypesAndAtoms) {
  const Structure structure = read(data);
  EXPECT_EQ(structure.cell, (Cell{{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}}));
  EXPECT_EQ(elements(structure), "Ni;Cu;");
  EXPECT_EQ(structure.idLimit, 7u);
  EXPECT_EQ(structure.motion, Structure::Motion::velocity);
  ASSERT_EQ(structure.atoms.size(), 3u);
  EXPECT_EQ(structure.atoms[2].id, 6u);
  EXPECT_EQ(structure.atoms[2].line, 17u);
  EXPECT_EQ(structure.atoms[2].position, (Vec3{1.5, 1.5, 0.5}));
  EXPECT_EQ(structure.atoms[2].motion, (Vec3{1000, 2000, -4000}));
  EXPECT_EQ(structure.atoms[0].type, 1);
}

TEST(LammpsData, ReadsTilts) {
  EXPECT_EQ(read(replaced(data, "zhi\n", "zhi\n0.5 1 -2 xy xz yz\n")).cell,
            (Cell{{{4, 0, 0}, {0.5, 5, 0}, {1, -2, 6}}}));
}

TEST(LammpsData, OnlyChemicalSymbolsNameTypes) {
  EXPECT_EQ(elements(read(replaced(data, "# Ni", "# Type 1"))), ";Cu;");
}

/// The sample, with words before and after each atom's type.
std::string inStyle(const std::string& style, const std::string& before, const std::string& after) {
  std::string text = replaced(data, "# atomic", "# " + style);
  for (const std::string start : {"7 1 ", "2 2 ", "3 1 "}) {
    text = replaced(text, start, fmt::format("{}{} {}{} ", start[0], before, start[2], after));
  }
  return text;
}

TEST(LammpsData, KeepsMassesUnitsAndCharges) {
  const Structure structure = read(data);
  EXPECT_EQ(structure.types[1].masses.heaviest, 63.55);
  EXPECT_TRUE(read(replaced(data, "63.55", "1.0")).types[1].masses.empty());
  EXPECT_EQ(structure.velocityUnit, VelocityUnit::perPicosecond);
  EXPECT_EQ(read(replaced(data, "metal", "real")).velocityUnit, VelocityUnit::perFemtosecond);
  EXPECT_EQ(read(inStyle("full", " 9", " 0")).firstChargeLine, Structure::noLine);
  EXPECT_EQ(read(inStyle("full", " 9", " -1")).firstChargeLine, 17u);
  EXPECT_EQ(read(data + "Pair Coeffs\n1 0.1 2\n2 0.1 2\n").warnings.size(), 1u);
  EXPECT_EQ(read(data + "Pair Coeffs\n1\n2\n").warnings.size(), 0u);
}

TEST(LammpsData, OtherSpellingsChangeNothing) {
  const std::string labelled = replaced(data, "Masses\n\n1 58.69 # Ni\n2 63.55 # Cu",
                                        "Atom Type Labels\n\n1 Ni\n2 Cu\n\nMasses\n\nNi 58\nCu 63");
  for (const std::string& text : {
           replaced(data, "\n", "\r\n"),
           replaced(data, "\n\n", "\n"),
           replaced(data, "LAMMPS data", "# OVITO"),
           data.substr(data.find('\n')),
           replaced(data, " # atomic", ""),
           replaced(data, "2 1 2 3 0 -1 0", "2 1 2 3"),
           replaced(data, "zhi\n", "zhi\n0 0 0 xy xz yz\n0 bonds\n"),
           replaced(data, "-1 3 xlo xhi\n0 5 ylo yhi\n2 8 zlo zhi",
                    "4 0 0 avec\n0 5 0 bvec\n0 0 6 cvec\n-1 0 2 abc origin"),
           replaced(data, "Atoms #", "Pair Coeffs # lj/cut\n\n1 0.1 2.3\n2 0.1 2.3\n\nAtoms #"),
           replaced(labelled, "7 1 0.5", "7 Ni 0.5"),
           replaced(data, "Atoms #", "Pair Coeffs # zero\n\n1\n2\n\nAtoms #"),
           replaced(labelled, "Atoms #", "Pair Coeffs\n\nNi\nCu\n\nAtoms #"),
           replaced(replaced(data, "zhi\n", "zhi\n0 bonds\n1 bond types\n"), "Velocities",
                    "Bond Coeffs\n\n1\n\nBonds\n\nVelocities"),
           inStyle("charge", "", " 0.0"),
           inStyle("molecular", " 9", ""),
           inStyle("full/kk", " 9", " 0"),
       }) {
    EXPECT_TRUE(same(read(text), read(data))) << text;
  }
}

TEST(LammpsData, RefusesWithTheLineAndCause) {
  const auto with = [](auto from, auto to) { return replaced(data, from, to); };
  EXPECT_TRUE(refused(with("0 5 ylo yhi\n", ""), "without 'ylo yhi'"));
  EXPECT_TRUE(refused(with("metal", "lj"), "line 1: the file is in 'lj' units"));
  EXPECT_TRUE(refused(with("# atomic", "# sphere"), "line 15: the atom style is 'sphere'"));
  EXPECT_TRUE(refused(with("# atomic", "# full"), "line 17: atom style full has 7 columns"));
  EXPECT_TRUE(refused(with("Atoms #", "Pair Coeffs\n1\nAtoms #"), "ends after 1 of 2 lines"));
  EXPECT_TRUE(refused(with("7 1 0.5", "7 1 0 0.5"), "line 17: atom style atomic has 5 columns"));
  EXPECT_TRUE(refused(with("3 atoms", "3 atoms\n2 bonds"), "line 4: the file has bonds"));
  EXPECT_TRUE(refused(with("3 atoms", "99999999999 atoms"), "line 21: the Atoms section ends"));
  EXPECT_TRUE(refused(with("3 atoms", "2 atoms"), "line 19: the Atoms section has more lines"));
  EXPECT_TRUE(refused(with("2 atom types", "99999999999 atom types"), "line 4"));
  EXPECT_TRUE(refused(with("3 1 -1", "7 1 -1"), "line 19: atom id 7 is used twice"));
  EXPECT_TRUE(refused(with("3 1 -1", "3 3 -1"), "line 19: atom type 3"));
  EXPECT_TRUE(refused(with("3 0 500", "4 0 500"), "line 23: no atom has the id 4"));
  EXPECT_TRUE(refused(with("3 0 500", "2 0 500"), "line 25: atom 2 has two velocities"));
  EXPECT_TRUE(refused(data.substr(0, data.find("Atoms")), "without an Atoms section"));
}

TEST(StructureFile, RefusesOtherFiles) {
  EXPECT_TRUE(refused("", "sample: the file is empty"));
  EXPECT_TRUE(refused("ITEM: TIMESTEP\n0\n", "needs 'ITEM: NUMBER OF ATOMS'"));
  EXPECT_TRUE(refused("some\nprose\n", "not a structure file"));
}

const std::string lammpsDump =
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp fs\n"
    "0 6 1\n0 4 -1\n2 10 0\nITEM: ATOMS type id element xs ys zs vx vy vz\n"
    "2 7 Ni 0 0 0 1 2 3\n1 2 Cu 0.5 0.5 0.25 0 0 0\n";

TEST(LammpsDump, ReadsTheLastFrame) {
  const Structure structure = read("ITEM: UNITS\nreal\n" + replaced(lammpsDump, "Ni", "Al") +
                                   "ITEM: TIME\n0.5\n" + lammpsDump);
  EXPECT_EQ(structure.cell, (Cell{{{4, 0, 0}, {1, 4, 0}, {-1, 0, 8}}}));
  EXPECT_EQ(structure.origin, (Vec3{1, 0, 2}));
  EXPECT_EQ(structure.periodic, (Axes{true, true, false}));
  EXPECT_EQ(structure.velocityUnit, VelocityUnit::perFemtosecond);
  EXPECT_EQ(elements(structure), "Cu;Ni;");
  EXPECT_EQ(structure.atoms[0].position, (Vec3{2.25, 2, 2}));
  EXPECT_EQ(structure.atoms[1].id, 6u);
  EXPECT_EQ(structure.atoms[1].motion, (Vec3{1, 2, 3}));
}

TEST(LammpsDump, RefusesWhatIsInDoubt) {
  EXPECT_TRUE(refused(replaced(lammpsDump, "ATOMS\n2", "ATOMS\n3"), "ends after 2 of 3"));
  EXPECT_TRUE(refused(replaced(lammpsDump, "ATOMS\n2", "ATOMS\n1"), "more atoms"));
  EXPECT_TRUE(refused(replaced(lammpsDump, "1 2 Cu", "2 2 Cu"), "type 2 is Cu here and Ni"));
  EXPECT_TRUE(refused(replaced(lammpsDump, "1 2 Cu", "1 7 Cu"), "id 7 is used twice"));
  EXPECT_TRUE(refused(replaced(lammpsDump, "zs", "z"), "need the columns"));
  EXPECT_TRUE(refused("ITEM: UNITS\nlj\n" + lammpsDump, "'lj' units"));
}

const std::string poscar =
    "Cu Ni\n2 ! lattice constant\n2 0 0\n1 2 0\n0 0 3\nCu_pv Ni/1a\n1 1\nSelective "
    "dynamics\nDirect\n"
    "0 0 0 F F T\n0.5 0.5 0.5 T T F Ni\n\n0.001 0 0\n0 0.002 0\n";

TEST(Poscar, ReadsTheCellTheFlagsAndTheVelocities) {
  for (const std::string& text :
       {poscar, replaced(poscar, "2 ! lattice constant", "2 2 2"),
        replaced(poscar, "2 ! lattice constant", "-96"), replaced(poscar, "Cu_pv Ni/1a\n", "")}) {
    const Structure structure = read(text);
    EXPECT_EQ(structure.cell, (Cell{{{4, 0, 0}, {2, 4, 0}, {0, 0, 6}}}));
    EXPECT_EQ(elements(structure), "Cu;Ni;");
    EXPECT_EQ(structure.atoms[1].position, (Vec3{3, 2, 3}));
    EXPECT_EQ(structure.atoms[0].held, 3u);
    EXPECT_EQ(structure.atoms[1].held, 4u);
    EXPECT_EQ(structure.atoms[1].motion, (Vec3{0, 0.002, 0}));
  }
  EXPECT_EQ(read(replaced(replaced(poscar, "0.001", "0"), "0.002", "0")).motion,
            Structure::Motion::none);
  EXPECT_EQ(read(replaced(poscar, "Direct", "Cart")).atoms[1].position, (Vec3{1, 1, 1}));
}

TEST(Poscar, RefusesWhatIsInDoubt) {
  EXPECT_TRUE(refused(replaced(poscar, "Direct", "Direct configuration= 1"), "XDATCAR"));
  EXPECT_TRUE(refused(replaced(poscar, "F F T", "F T F"), "slanted edge"));
  EXPECT_TRUE(refused(replaced(poscar, "\n1 1\n", "\n2\n"), "2 elements, but 1 counts"));
  EXPECT_TRUE(refused(replaced(poscar, "\n1 1\n", "\n1 0\n"), "more atoms"));
  EXPECT_TRUE(refused(replaced(poscar, "Direct\n", ""), "Direct or Cartesian"));
  EXPECT_TRUE(refused(replaced(poscar, "0 0.002 0\n", ""), "1 of 2 velocities"));
}

TEST(StructureFile, MutantsAreSoundOrRefused) {
  std::mt19937 random(1);
  int accepted = 0;
  for (const std::string& sample : {xyz, data, lammpsDump, poscar}) {
    for (int trial = 0; trial < 4000; ++trial) {
      const std::string text = mutated(sample, random);
      try {
        ASSERT_TRUE(isSound(read(text))) << text;
        ++accepted;
      } catch (const InputError& error) {
        ASSERT_TRUE(std::string_view(error.what()).starts_with("sample")) << error.what();
      }
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace comd
