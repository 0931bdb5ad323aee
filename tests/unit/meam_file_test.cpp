#include "formats/meam_file.hpp"

#include "reader_promises.hpp"
#include "reader_testing.hpp"

namespace comd {
namespace {

const std::string library = R"(# a comment
'NiS' 'fcc' 12 28 58.7
5 2.5 1.5 4 1.6 3.5 4.4 0.9
1 3 1.8 -5 1 3
'Si' 'dia' 4. 1 28
4.7 4.2 3.5 5 2.6 5.4 4.6 0.8
1 2.1 4.4 -1.3 1.4 0
)";

const std::string parameters = R"(rc = 4.5
augt1 = 0
ialloy = 2
lattce(1,2) = 'l12'
delta(1,2) = -0.25
Cmin(1,2,1) = 0.5
Ec(1,1) = 4.4
)";

struct Read {
  std::vector<std::string> warnings;
  MeamData data;

  Read(const std::string& first, const std::string& second,
       const std::vector<std::string>& entries = {"NiS", "Si"}) {
    std::vector<PotentialText> files{{"library", first}};
    if (!second.empty()) files.push_back({"parameters", second});
    data = parseMeamFiles(files, entries, warnings);
  }

  bool operator==(const Read& other) const {
    return data.references == other.data.references && data.limits == other.data.limits &&
           data.entries[0].t == other.data.entries[0].t && data.cutoff == other.data.cutoff &&
           warnings == other.warnings;
  }
};

testing::AssertionResult refusedMeam(const std::string& first, const std::string& second,
                                     std::string_view phrase,
                                     const std::vector<std::string>& entries = {"NiS", "Si"}) {
  return throwsPhrase([&] { Read(first, second, entries); }, phrase);
}

TEST(MeamFile, TakesWhatIsNotGivenFromTheElements) {
  const MeamData data = Read(library, parameters).data;
  EXPECT_EQ(data.cutoff, 4.5);
  EXPECT_EQ(data.averaging, Averaging::none);
  EXPECT_DOUBLE_EQ(data.referenceOf(0, 1).energy, (3 * 4.4 + 4.6) / 4 + 0.25);
  EXPECT_DOUBLE_EQ(data.referenceOf(0, 1).distance,
                   (3.5 / std::sqrt(2) + 5.4 * std::sqrt(3) / 4) / 2);
  EXPECT_EQ(data.limitsOf(1, 0, 0).least, 0.5);
  EXPECT_EQ(data.limitsOf(1, 0, 1).least, 2);
  EXPECT_EQ(data.entries[0].t[0], 3);
  EXPECT_EQ(Read(library, "").data.entries[0].t[0], 3 - 0.6 * 5);
}

TEST(MeamFile, NamesAnEntryByItsAtomicNumberIfItsMassAgrees) {
  const auto nameWith = [](const std::string& text) {
    return Read(text, "").data.entries[0].element.name;
  };
  EXPECT_EQ(nameWith(library), "Ni");
  EXPECT_EQ(nameWith(replaced(library, "12 28", "12 1")), "NiS");
  EXPECT_EQ(Read(library, "").data.entries[1].element.atomicNumber, 14);
  const std::string twice = library + replaced(library, "NiS", "Ni4");
  EXPECT_EQ(Read(twice, "", {"NiS", "Ni4"}).data.entries[1].element.name, "Ni4");
}

TEST(MeamFile, LoadsAsPeopleSaveIt) {
  const Read clean(library, parameters);
  const std::vector<std::pair<std::string, std::string>> changes{
      {"\n", "\r\n"}, {"\n", " # why\n\n"}, {" ", "\t"},     {"'", ""},
      {"'", "\""},    {"'", "\u2019"},      {" ", "\u00a0"}, {"-", "\u2212"}};
  for (const auto& [from, to] : changes)
    EXPECT_EQ(Read(replaced(library, from, to), replaced(parameters, from, to)), clean) << to;
  EXPECT_EQ(Read("\xEF\xBB\xBF" + library, "\xEF\xBB\xBF" + parameters), clean);
  EXPECT_EQ(Read(replaced(library, "1 3\n", "1 3.000000\n"),
                 replaced(parameters, "= 2\n", "=2.000000\n")),
            clean);
  EXPECT_EQ(Read(library, replaced(parameters, "(1,2,1) = ", "( 1, 2, 1 )=")), clean);
  EXPECT_EQ(Read("'Bad' 'fcc' 12\n1 2\n" + library + replaced(library, "4.4", "9"), parameters),
            clean);
}

TEST(MeamFile, WarnsOfADescendingPairOnlyIfItSaysSomethingNew) {
  EXPECT_TRUE(Read(library, parameters + "Cmin(2,1,1) = 0.5\n").warnings.empty());
  const Read other(library, parameters + "Cmin(2,1,1) = 0.7\n");
  EXPECT_EQ(other.data.limitsOf(0, 1, 0).least, 0.5);
  ASSERT_EQ(other.warnings.size(), 1);
  EXPECT_TRUE(other.warnings[0].starts_with("parameters, line 8: this Cmin has no effect"));
}

TEST(MeamFile, RefusesADamagedLibrary) {
  EXPECT_TRUE(
      refusedMeam(replaced(library, " 0.9\n", "\n"), "", "line 4: the entry 'NiS' has 18 words"));
  EXPECT_TRUE(refusedMeam(replaced(library, "1 3\n", "1 3 1 1 1 1 1 1\n"), "", "multi-state MEAM"));
  EXPECT_TRUE(
      refusedMeam(replaced(library, "3.5 4.4", "3,5 4.4"), "", "line 3: alat of the entry 'NiS'"));
  EXPECT_TRUE(refusedMeam(replaced(library, "12 28", "8 28"), "",
                          "line 2: z of the entry 'NiS' must be 12"));
  EXPECT_TRUE(refusedMeam(replaced(library, "fcc", "b2"), "", "line 2: lat of"));
  EXPECT_TRUE(refusedMeam(replaced(library, "1 3\n", "1 2\n"), "", "line 4: ibar of"));
  EXPECT_TRUE(refusedMeam(replaced(library, "1 3 1.8", "2 3 1.8"), "", "line 4: t0 of"));
  EXPECT_TRUE(refusedMeam(library, "", "no entry 'Ni'; it has 'NiS', 'Si'", {"Ni"}));
  EXPECT_TRUE(refusedMeam(parameters, library, "the library must come first"));
  EXPECT_TRUE(refusedMeam(library + std::string(3 << 20, '\n'), "", "over 2 MiB"));
}

TEST(MeamFile, RefusesDamagedOrMismatchedParameters) {
  const std::vector<std::pair<std::string, std::string>> lines{
      {"rcut = 4", "'rcut' is no keyword"},
      {"rc =", "a line must have a keyword and a value"},
      {"rc = 4,5", "rc takes 0 numbers"},
      {"rc = 50", "rc must be from 0.5 to 20"},
      {"re(1) = 2", "re takes 2 numbers"},
      {"re(1,3) = 2", "re names the element '3'"},
      {"ialloy = 0.5", "ialloy must be a whole"},
      {"lattce(1,2) = d019", "'d019' is no reference"},
      {"lattce(1,1) = l12", "l12 is a structure of two"},
      {"re(1,1) = 0", "re of an element"}};
  for (const auto& [line, phrase] : lines)
    EXPECT_TRUE(refusedMeam(library, parameters + line, "parameters, line 8: " + phrase));
  EXPECT_TRUE(refusedMeam(library, parameters + "re(1,1) = 2.475\n",
                          "line 7: Ec and re of element 1 are those of the entry 'NiS'",
                          {"Si", "NiS"}));
  EXPECT_TRUE(refusedMeam(library, library, "a second library"));
  EXPECT_TRUE(refusedMeam(library, replaced(parameters, "\n", "\r"),
                          "parameters, line 1: the lines end in CR"));
}

TEST(MeamFile, AnyDamageIsRefusedOrGivesASoundPotential) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    try {
      const Read read(trial % 2 == 0 ? mutated(library, random) : library,
                      trial % 2 == 0 ? parameters : mutated(parameters, random));
      EXPECT_TRUE(isSound(read.data));
      ++accepted;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): which is the other right answer
    }
  }
  EXPECT_GT(accepted, 50);
  EXPECT_LT(accepted, 1500);
}

}  // namespace
}  // namespace comd
