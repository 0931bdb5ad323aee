// However many ranks and threads read a structure file, they find what one reader would.
#include "setup/shared_reading.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <tuple>

#include "unit/reader_promises.hpp"
#include "unit/reader_testing.hpp"
#include "unit/structure_samples.hpp"

namespace comd {
namespace {

class SharedReading : public testing::Test {
 protected:
  ~SharedReading() override {
    if (ranks_.isRoot()) std::filesystem::remove(path_);
  }

  /// With the atoms of all ranks, in the order of their ids.
  Structure readShared(const std::string& text) const {
    ranks_.barrier();
    if (ranks_.isRoot()) std::ofstream(path_, std::ios::binary) << text;
    ranks_.barrier();
    Structure structure = readSharedStructure(path_, ranks_);
    structure.atoms = ranks_.gathered<StructureAtom>(structure.atoms);
    std::ranges::sort(structure.atoms, {}, &StructureAtom::id);
    return structure;
  }

  /// Returns whether the text is accepted.
  bool expectSameAsOneReader(const std::string& text) const {
    std::istringstream stream(text);
    Structure expected;
    try {
      expected = readWhole(stream, path_);
    } catch (const InputError& error) {
      EXPECT_TRUE(throwsPhrase([&] { readShared(text); }, error.what())) << text;
      return false;
    }
    const Structure found = readShared(text);
    EXPECT_TRUE(samples::same(found, expected)) << text;
    EXPECT_EQ(found.idLimit, expected.idLimit);
    EXPECT_EQ(found.firstChargeLine, expected.firstChargeLine);
    const auto facts = [](const StructureType& type) {
      return std::tuple(type.line, type.hasAtoms, type.masses.lightest, type.masses.heaviest);
    };
    EXPECT_TRUE(std::ranges::equal(found.types, expected.types, {}, facts, facts));
    EXPECT_TRUE(std::ranges::equal(found.atoms, expected.atoms, {}, &StructureAtom::line,
                                   &StructureAtom::line));
    return true;
  }

  Communicator ranks_ = Communicator::world();
  std::string path_ = testing::TempDir() + "structure" + std::to_string(ranks_.max(getpid()));
};

TEST_F(SharedReading, FilesAsUsersSaveThem) {
  for (const std::string& text : {samples::xyz, samples::xyz + samples::xyz, samples::data}) {
    for (const std::string& saved :
         {text, replaced(text, "\n", "\r\n"), "\xEF\xBB\xBF" + text,
          text.substr(0, text.size() - 1), replaced(text, " 0\n", " 0\n\n # a remark\n")}) {
      EXPECT_TRUE(expectSameAsOneReader(saved)) << saved;
    }
  }
}

TEST_F(SharedReading, FaultsThatNoOneShareShows) {
  for (const std::string& text :
       {replaced(samples::data, "3 1 -1", "7 1 -1"), replaced(samples::data, "3 0 500", "2 0 500"),
        replaced(samples::data, "3 0 500", "9 0 500"),
        replaced(samples::data, "3 atoms", "5 atoms"), replaced(samples::xyz, "Cu 1", "1 1"),
        replaced(samples::xyz, "Ni 0.5", "2 0.5")}) {
    EXPECT_FALSE(expectSameAsOneReader(text)) << text;
  }
}

TEST_F(SharedReading, DamagedFrames) {
  for (std::size_t size = 2; size < samples::xyz.size(); size += 5) {
    EXPECT_TRUE(expectSameAsOneReader(samples::xyz.substr(0, size) + samples::xyz)) << size;
  }
  for (const std::string& frame : samples::damagedFrames()) {
    EXPECT_TRUE(expectSameAsOneReader(frame + samples::xyz)) << frame;
    EXPECT_FALSE(expectSameAsOneReader(samples::xyz + frame)) << frame;
  }
}

TEST_F(SharedReading, DamagedFiles) {
  std::mt19937 random(2);
  int accepted = 0;
  for (int trial = 0; trial < 300; ++trial) {
    accepted +=
        expectSameAsOneReader(mutated(trial % 2 == 0 ? samples::xyz : samples::data, random)) ? 1
                                                                                              : 0;
  }
  EXPECT_GT(accepted, 10);
}

TEST_F(SharedReading, MissingFile) {
  EXPECT_TRUE(throwsPhrase([&] { readSharedStructure("absent.xyz", ranks_); },
                           "structure file absent.xyz"));
}

}  // namespace
}  // namespace comd
