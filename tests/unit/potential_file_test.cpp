#include "formats/potential_file.hpp"

#include <filesystem>

#include "formats/funcfl_mixing.hpp"
#include "reader_promises.hpp"
#include "reader_testing.hpp"

namespace comd {
namespace {

using Table = EamData::Table;

const std::string funcfl = R"(a comment
29 63.55 3.615 FCC
6 0.5 5 1.0 4.0
0 -1 -2 -3
-4 -5
5 4 3 2 1
0.5 0.4 0.3 0.2 0.1
)";

const std::string setfl = R"(first comment

third comment
2 Ni Al
5 0.5 6 1.0 6.0
28 58.71 3.52 fcc
10 11 12 13 14
20 21 22 23 24 25
1 26.98 4.05 FCC
30 31 32 33 34
40 41 42 43 44 45
50 51 52 53 54 55
60 61 62 63 64 65
70 71 72 73 74 75
)";

std::string finnisSinclair() {
  return replaced(replaced(setfl, "25\n", "25\n80 81 82 83 84 85\n"), "45\n",
                  "45\n90 91 92 93 94 95\n");
}

EamData parseSample(const std::string& text) { return parseEamFile(text, "sample"); }

testing::AssertionResult refusedTable(const std::string& text, std::string_view phrase) {
  return throwsPhrase([&] { parseSample(text); }, phrase);
}

/// The first value of each table, which identifies it in the samples.
Table firsts(const std::vector<Table>& tables) {
  Table values;
  for (const Table& table : tables) values.push_back(table.front());
  return values;
}

bool sameTables(const EamData& a, const EamData& b) {
  return a.embedding == b.embedding && a.density == b.density && a.pair == b.pair;
}

TEST(PotentialFile, ReadsFuncfl) {
  const EamData data = parseSample(funcfl);
  EXPECT_EQ(data.format, EamFormat::funcfl);
  ASSERT_EQ(data.elements.size(), 1u);
  EXPECT_EQ(data.elements[0].name, "Cu");
  EXPECT_EQ(data.elements[0].mass, 63.55);
  EXPECT_EQ(data.elements[0].latticeConstant, 3.615);
  EXPECT_EQ(data.elements[0].lattice, "fcc");
  EXPECT_EQ(data.densityStep, 0.5);
  EXPECT_EQ(data.distanceStep, 1.0);
  EXPECT_EQ(data.cutoff, 4.0);
  EXPECT_EQ(data.embedding[0], (Table{0, -1, -2, -3, -4, -5}));
  EXPECT_EQ(data.pair[0], (Table{25, 16, 9, 4, 1}));
  EXPECT_EQ(data.density[0], (Table{0.5, 0.4, 0.3, 0.2, 0.1}));
}

TEST(PotentialFile, ReadsSetflAndTrustsTheNameOverTheAtomicNumber) {
  const EamData data = parseSample(setfl);
  EXPECT_EQ(data.format, EamFormat::setfl);
  EXPECT_EQ(data.elements.at(1).name, "Al");
  EXPECT_EQ(data.elements.at(1).atomicNumber, 13);
  EXPECT_EQ(firsts(data.embedding), (Table{10, 30}));
  EXPECT_EQ(firsts(data.density), (Table{20, 20, 40, 40}));
  EXPECT_EQ(firsts(data.pair), (Table{50, 60, 60, 70}));
}

TEST(PotentialFile, TellsFinnisSinclairByItsContent) {
  const EamData data = parseSample(finnisSinclair());
  EXPECT_EQ(data.format, EamFormat::finnisSinclair);
  EXPECT_EQ(firsts(data.density), (Table{20, 80, 40, 90}));
  EXPECT_EQ(firsts(data.pair), (Table{50, 60, 60, 70}));
}

TEST(PotentialFile, SelectsAndReordersElements) {
  const EamData data = parseSample(finnisSinclair());
  const EamData swapped = selectElements(data, {data.elements[1], data.elements[0]});
  EXPECT_EQ(swapped.elements.at(0).mass, 26.98);
  EXPECT_EQ(firsts(swapped.embedding), (Table{30, 10}));
  EXPECT_EQ(firsts(swapped.density), (Table{90, 40, 80, 20}));
  EXPECT_EQ(firsts(swapped.pair), (Table{70, 60, 60, 50}));
  EXPECT_EQ(firsts(selectElements(data, {Element{"Al"}}).density), Table{90});
  EXPECT_EQ(firsts(selectElements(data, {{"Cu"}, {"Al"}}).density), (Table{0, 0, 0, 90}));
}

TEST(PotentialFile, MixesFuncflOnACommonGridAndKeepsTheSignOfZ) {
  // F = ρ³ and Z = r − 2, which cubics reproduce, up to where the tables end.
  const std::string nickel =
      "\n28 58.71\n5 1.0 5 0.75 3.0\n0 1 8 27 64\n-2 -1.25 -0.5 0.25 1\n4 3.25 2.5 1.75 1\n";
  const EamData alloy = mixFuncfl(std::array{parseFuncfl(funcfl, "a"), parseFuncfl(nickel, "b")});
  const auto expectTable = [](const Table& found, const Table& expected) {
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-12) << i;
  };
  EXPECT_EQ(alloy.cutoff, 4.0);
  expectTable(alloy.embedding.at(0), {0, -2, -4, -5, -5});
  expectTable(alloy.embedding.at(1), {0, 1, 8, 27, 64});
  expectTable(alloy.density.at(2), {4, 3, 2, 1, 1});
  expectTable(alloy.pair.at(1), {-10, -4, 0, 2, 1});
  expectTable(alloy.pair.at(3), {4, 1, 0, 1, 1});
}

TEST(PotentialFile, OdditiesOfRealFilesChangeNothing) {
  for (const std::string& text : {
           "\xEF\xBB\xBF" + setfl,
           replaced(setfl, "\n", "\r\n"),
           replaced(setfl, "\n", "\r\r\n"),
           replaced(setfl, " ", "\t"),
           replaced(setfl, "third comment", "\xC5ngstr\xF6m"),
           replaced(setfl, "third comment", "5 0.5 6 1.0 6.0"),
           replaced(setfl, "4.05 FCC", "0"),
           replaced(setfl, "4.05 FCC", "4.05 ???"),
           replaced(setfl, "14\n", "14 15\n"),
           replaced(setfl, "14\n", "14 # F\n\n"),
           replaced(setfl, "75\n", "75"),
           replaced(setfl, "10 11 12 13 14", "1.0D+01 +1.1d1 1.2E+0001 1.3E+1.0 1.4+001"),
           setfl + "\nFitted in 2004\n",
       }) {
    EXPECT_TRUE(sameTables(parseSample(text), parseSample(setfl))) << text;
  }
}

TEST(PotentialFile, ReadsValuesAtTheLimitsOfDoubles) {
  const EamData data =
      parseSample(replaced(setfl, "20 21 22", "1.7976931348623157e+308 1e-400 -0.5-100"));
  EXPECT_EQ(data.density[0], (Table{1.7976931348623157e+308, 0, -0.5e-100, 23, 24, 25}));
}

TEST(PotentialFile, AllowsDivergenceOnlyAtSmallDistances) {
  const Table pair = parseSample(replaced(setfl, "50 51", "INF NAN")).pair[0];
  EXPECT_TRUE(std::isinf(pair[0]) && std::isnan(pair[1]) && pair[2] == 52);
  EXPECT_TRUE(
      refusedTable(replaced(setfl, "50 51", "50 NAN"), "line 12: value 2 of the 6 in r*phi"));
  EXPECT_TRUE(refusedTable(replaced(setfl, "50 51 52 53", "INF INF INF INF"), "line 12"));
  EXPECT_TRUE(refusedTable(replaced(setfl, "10 11", "INF 11"), "line 7"));
}

TEST(PotentialFile, KnowsAdpByItsFurtherTables) {
  std::string adp = setfl;
  for (int table = 1; table <= 6; ++table) adp += std::to_string(table) + " 0 0 0 0 0\n";
  const EamData data = parseSample(adp + "Some words may follow.\n");
  EXPECT_EQ(data.format, EamFormat::adp);
  EXPECT_EQ(firsts(data.dipole), (Table{1, 2, 2, 3}));
  EXPECT_EQ(firsts(data.quadrupole), (Table{4, 5, 5, 6}));
  EXPECT_EQ(firsts(selectElements(data, {{"Al"}, {"Ni"}}).dipole), (Table{3, 2, 2, 1}));
  EXPECT_TRUE(refusedTable(replaced(adp, "6 0 0 0 0 0\n", "6 0\n"),
                           "2 of the 6 values of ADP's w(r) of Al-Al"));
  EXPECT_TRUE(refusedTable(replaced(adp, "2 0 0", "2 x 0"),
                           "line 16: value 2 of the 6 in ADP's u(r) of Al-Ni"));
  EXPECT_TRUE(refusedTable(adp + "7\n", "line 21: numbers follow the last table"));
}

TEST(PotentialFile, RefusesOtherFormatsByName) {
  EXPECT_TRUE(refusedTable(replaced(setfl, "6.0\n", "6.0 137.8\n"), "eam/he"));
  EXPECT_TRUE(refusedTable("UNITS: real " + funcfl, "'real' units"));
  EXPECT_TRUE(refusedTable("one\ntwo\nthree\nfour\n", "not an EAM potential"));
  EXPECT_TRUE(refusedTable(std::string("\xFF\xFE"
                                       "a\0",
                                       4),
                           "not plain text"));
  EXPECT_TRUE(refusedTable(replaced(funcfl, "\n", "\r"), "CR alone"));
}

TEST(PotentialFile, RefusesAbsurdHeaders) {
  const auto withGrid = [](const char* grid) { return replaced(funcfl, "6 0.5 5 1.0 4.0", grid); };
  EXPECT_TRUE(refusedTable(withGrid("999999999999999 0.5 5 1.0 4.0"), "the file ends after 16 of"));
  EXPECT_TRUE(refusedTable(withGrid("4 0.5 5 1.0 4.0"), "line 3: the number of density points"));
  EXPECT_TRUE(refusedTable(withGrid("6 0 5 1.0 4.0"), "steps must be"));
  EXPECT_TRUE(refusedTable(withGrid("6 0.5 5 nan 4.0"), "the distance step"));
  EXPECT_TRUE(refusedTable(withGrid("6 0.5 5 1.0 6.5"), "the tables end at 4 Å"));
  EXPECT_TRUE(refusedTable(withGrid("6 0.5 5 10 21"), "from 0.5 to 20 Å"));
  EXPECT_TRUE(refusedTable(replaced(funcfl, "29 63.55", "200 63.55"), "atomic number 200"));
  EXPECT_TRUE(refusedTable(replaced(funcfl, "63.55", "-1"), "line 2: the mass"));
  EXPECT_TRUE(refusedTable(replaced(setfl, "2 Ni", "3 Ni"), "promises 3 elements and names 2"));
}

TEST(PotentialFile, RefusesDamagedTables) {
  EXPECT_TRUE(refusedTable("", "sample: the file is empty"));
  EXPECT_TRUE(refusedTable(replaced(funcfl, "0.4", "0,4"), "line 7: value 2 of the 5 in rho(r)"));
  EXPECT_TRUE(refusedTable(funcfl + "0.0\n", "line 8: numbers follow the last table"));
  EXPECT_TRUE(refusedTable(replaced(funcfl, "0.1\n", "9.9"), "middle of its last number"));
  for (std::size_t size = 1; size < setfl.rfind(' '); ++size) {
    EXPECT_TRUE(refusedTable(setfl.substr(0, size), "sample, line ")) << size;
  }
}

TEST(PotentialFile, BuiltInTablesAreTheBundledFiles) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(COMD_POTS_DIR);  // which has no pots/ of its own
  for (const std::string file : {"Cu_u6.eam", "Cu01.eam.alloy"}) {
    const PotentialText builtin = loadPotentialText("pots", file);
    EXPECT_EQ(builtin.name, file + " (built in)");
    EXPECT_TRUE(builtin.text == loadPotentialText(".", file).text);
    EXPECT_EQ(parseSample(builtin.text).elements.at(0).latticeConstant, 3.615);
  }
  std::filesystem::current_path(before);
}

TEST(PotentialFile, OnlyTheDefaultFolderFallsBack) {
  const std::string absolute = COMD_POTS_DIR "/Cu_u6.eam";
  EXPECT_EQ(loadPotentialText("absent", absolute).name, absolute);
  EXPECT_TRUE(throwsPhrase([] { loadPotentialText("absent", "Cu_u6.eam"); }, "absent/Cu_u6.eam"));
  EXPECT_TRUE(throwsPhrase([] { loadPotentialText("pots", COMD_POTS_DIR); }, "not a regular file"));
}

TEST(PotentialFile, MutantsAreSoundOrRefused) {
  std::mt19937 random(1);
  int accepted = 0;
  for (const std::string& sample : {funcfl, setfl, finnisSinclair()}) {
    for (int trial = 0; trial < 3000; ++trial) {
      const std::string text = mutated(sample, random);
      try {
        ASSERT_TRUE(isSound(parseSample(text))) << text;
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
