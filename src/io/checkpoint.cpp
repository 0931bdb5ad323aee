#include "io/checkpoint.hpp"

#include <bit>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "parallel/shared_file.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little && sizeof(AtomState) == 64,
              "atoms are stored as they lie in memory");

constexpr std::array<char, 8> magic{'C', 'o', 'M', 'D', 'c', 'k', 'p', 't'};
constexpr std::uint32_t formatVersion = 1;
constexpr std::uint32_t longestHeader = 1 << 20;

struct Preamble {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t headerBytes;
  std::uint64_t headerHash;
};

std::uint64_t hashOf(const std::string& text) {
  std::uint64_t hash = 0;
  for (const unsigned char byte : text) hash = extendHash(hash, byte);
  return hash;
}

std::string encode(const CheckpointHeader& header) {
  const Settings& settings = header.settings;
  const Json json{{"eam", settings.eam},
                  {"pair", settings.pair},
                  {"potential_folder", settings.potDir},
                  {"potential_file", settings.potName},
                  {"potential_fingerprint", header.potentialFingerprint},
                  {"elements", settings.elements},
                  {"convention", nameOf(settings.convention)},
                  {"precision", nameOf(settings.precision)},
                  {"time_step_fs", settings.timeStep},
                  {"damping_fs", settings.thermostat.damping},
                  {"target_temperature", settings.thermostat.temperature},
                  {"box", {header.box.x, header.box.y, header.box.z}},
                  {"step", header.step},
                  {"time_fs", header.time},
                  {"atoms", header.atomCount},
                  {"checksum", header.checksum}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

CheckpointHeader decode(const std::string& text) {
  const Json json = Json::parse(text);
  const Json& box = json.at("box");
  return {
      .settings = {.eam = json.at("eam"),
                   .pair = json.value("pair", "lj"),
                   .potDir = json.at("potential_folder"),
                   .potName = json.at("potential_file"),
                   .elements = json.at("elements").get<std::vector<std::string>>(),
                   .convention =
                       choiceNamed<Convention>(json.at("convention").get<std::string>()).value(),
                   .precision =
                       choiceNamed<Precision>(json.at("precision").get<std::string>()).value(),
                   .timeStep = json.at("time_step_fs"),
                   .thermostat = {json.at("damping_fs"), json.at("target_temperature")}},
      .potentialFingerprint = json.at("potential_fingerprint"),
      .box = {box.at(0), box.at(1), box.at(2)},
      .step = json.at("step"),
      .time = json.at("time_fs"),
      .atomCount = json.at("atoms"),
      .checksum = json.at("checksum")};
}

/// A link is followed, even to a file that is still to be made, or the rename would replace it.
fs::path target(fs::path path) {
  std::error_code error;
  for (int links = 0; links < 40 && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

std::string partialPath(const std::string& path) { return target(path).string() + ".partial"; }

/// The rename must not put a plain file in the place of a folder or a device.
void requireReplaceable(const std::string& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    throw InputError("--checkpoint: {} is not a plain file", path);
  }
}

void discardPartial(const std::string& path, const Communicator& ranks) {
  std::error_code ignored;
  if (ranks.isRoot()) fs::remove(partialPath(path), ignored);
}

InputError damaged(const std::string& path, const char* how) {
  return InputError("the checkpoint {} is damaged: {}", path, how);
}

}  // namespace

void requireWritableCheckpoint(const std::string& path, const Communicator& ranks) {
  ranks.together([&] { requireReplaceable(path); });
  SharedFile(ranks, partialPath(path)).sync();
  discardPartial(path, ranks);
}

void writeCheckpoint(const std::string& path, const CheckpointHeader& header,
                     const std::vector<AtomRecord>& atoms, const Communicator& ranks) {
  const std::string text = encode(header);
  const Preamble preamble{magic, formatVersion, static_cast<std::uint32_t>(text.size()),
                          hashOf(text)};
  const std::string front =
      std::string(reinterpret_cast<const char*>(&preamble), sizeof preamble) + text;
  const Box box(header.box, header.settings.precision);
  std::vector<AtomState> states;
  states.reserve(atoms.size());
  for (const AtomRecord& atom : atoms)
    states.emplace_back(atom.state).position = box.wrap(atom.state.position);

  try {
    SharedFile file(ranks, partialPath(path));
    file.append(std::as_bytes(std::span(front).first(ranks.isRoot() ? front.size() : 0)));
    file.append(std::as_bytes(std::span(states)));
    file.sync();
  } catch (const InputError&) {
    discardPartial(path, ranks);
    throw;
  }
  ranks.together([&] {
    std::error_code error;
    if (ranks.isRoot()) fs::rename(partialPath(path), target(path), error);
    if (error) throw InputError("cannot write {}: {}", path, error.message());
  });
}

CheckpointHeader readCheckpointHeader(const std::string& path) {
  std::error_code error;
  const std::uint64_t length = fs::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file)
    throw InputError("cannot read {}: {}", path, error ? error.message() : std::strerror(errno));
  Preamble preamble{};
  file.read(reinterpret_cast<char*>(&preamble), sizeof preamble);
  if (!file || preamble.magic != magic) throw InputError("{} is not a checkpoint", path);
  if (preamble.version != formatVersion) {
    throw InputError("{} is in checkpoint format {}, and this program reads format {}", path,
                     preamble.version, formatVersion);
  }
  std::string text(std::min(preamble.headerBytes, longestHeader), '\0');
  file.read(text.data(), std::ssize(text));
  if (!file || hashOf(text) != preamble.headerHash)
    throw damaged(path, "its header does not match its hash");

  CheckpointHeader header;
  try {
    header = decode(text);
  } catch (const Json::exception&) {
    throw damaged(path, "its header lacks a field");
  } catch (const std::bad_optional_access&) {
    throw InputError("{} names a convention or precision that this program lacks", path);
  }
  if (!pairPotentials().contains(header.settings.pair)) {
    throw InputError("{} names a pair potential that this program lacks", path);
  }
  const std::uint64_t atomBytes = length - sizeof preamble - text.size();
  if (atomBytes % sizeof(AtomState) != 0 || atomBytes / sizeof(AtomState) != header.atomCount) {
    throw damaged(path, "its length does not match its atom count");
  }
  return header;
}

std::vector<AtomState> readCheckpointAtoms(const std::string& path, const CheckpointHeader& header,
                                           const Communicator& ranks) {
  const std::uint64_t first = ranks.share().first(header.atomCount);
  std::vector<AtomState> atoms(ranks.share().end(header.atomCount) - first);
  std::ifstream file(path, std::ios::binary);
  file.seekg(-static_cast<std::streamoff>((header.atomCount - first) * sizeof(AtomState)),
             std::ios::end);
  file.read(reinterpret_cast<char*>(atoms.data()),
            static_cast<std::streamsize>(atoms.size() * sizeof(AtomState)));

  std::uint64_t checksum = 0;
  int unusable = file ? 0 : 1;
#pragma omp parallel for reduction(+ : checksum) reduction(max : unusable)
  for (const AtomState& atom : atoms) {
    checksum += stateHash(atom);
    if (atom.species >= header.settings.elements.size() ||
        !Region{{}, header.box}.contains(atom.position))
      unusable = 1;
  }
  if (ranks.sum(checksum) != header.checksum || ranks.max(unusable) != 0) {
    throw damaged(path, "its atoms do not match their checksum");
  }
  return atoms;
}

}  // namespace comd
