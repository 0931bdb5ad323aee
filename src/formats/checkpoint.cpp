#include "formats/checkpoint.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "checks/tallies.hpp"
#include "formats/output_paths.hpp"
#include "parallel/shared_file.hpp"
#include "physics/unwrapping.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "atoms are stored as they lie in memory");

constexpr std::array<char, 8> magic{'C', 'o', 'M', 'D', 'c', 'k', 'p', 't'};
constexpr std::uint32_t longestHeader = 1 << 20;

struct Preamble {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t headerBytes;
  std::uint64_t headerHash;
};
static_assert(sizeof(Preamble) == 24);

/// The rename must not put a plain file in the place of a folder or a device.
void requireReplaceable(const std::string& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    throw InputError("--checkpoint: {} is not a plain file", path);
  }
}

void discardPartial(const std::string& path, const Communicator& ranks) {
  std::error_code ignored;
  if (ranks.isRoot()) fs::remove(partialCheckpointPath(path), ignored);
}

void writePartial(const std::string& path, const Communicator& ranks,
                  const std::function<void(SharedFile&)>& fill) {
  discardPartial(path, ranks);  // one that was left behind may be a link
  try {
    SharedFile file(ranks, partialCheckpointPath(path));
    fill(file);
    file.sync();
    file.close();
  } catch (const InputError&) {
    discardPartial(path, ranks);
    throw;
  }
}

/// The bytes of each atom that one section holds.
struct Part {
  std::size_t offset, bytes;

  std::vector<std::byte> of(const std::vector<AtomState>& atoms) const {
    std::vector<std::byte> section(atoms.size() * bytes);
    for (std::size_t k = 0; k < atoms.size(); ++k)
      std::memcpy(&section[k * bytes], reinterpret_cast<const char*>(&atoms[k]) + offset, bytes);
    return section;
  }
  void read(std::istream& file, std::vector<AtomState>& atoms) const {
    for (AtomState& atom : atoms)
      file.read(reinterpret_cast<char*>(&atom) + offset, static_cast<std::streamsize>(bytes));
  }
};
constexpr Part motionPart{0, savedAtomBytes}, trailPart{savedAtomBytes, sizeof(Trail)};

std::uint64_t trailChecksumOf(const std::vector<AtomState>& atoms, const Communicator& ranks) {
  std::uint64_t checksum = 0;
  for (const AtomState& atom : atoms) checksum += unwrappingHash(atom);
  return ranks.sum(checksum);
}

InputError damaged(const std::string& path, const char* how) {
  return InputError("the checkpoint {} is damaged: {}", path, how);
}

}  // namespace

std::uint64_t checksumOf(const std::vector<AtomState>& atoms, const Communicator& ranks) {
  std::uint64_t checksum = 0;
#pragma omp parallel for reduction(+ : checksum)
  for (const AtomState& atom : atoms) checksum += stateHash(atom);
  return ranks.sum(checksum);
}

std::string partialCheckpointPath(const std::string& path) { return pathBeside(path, ".partial"); }

void requireWritableCheckpoint(const std::string& path, const Communicator& ranks) {
  ranks.collectively([&] { requireReplaceable(path); });
  writePartial(path, ranks, [](SharedFile& /*file*/) {});
  discardPartial(path, ranks);
}

void writeCheckpoint(const std::string& path, const SavedState& state, const Communicator& ranks) {
  CheckpointHeader header = state.header;
  const std::vector<AtomState>& atoms = state.atoms;
  if (header.descent) header.checksum = checksumOf(atoms, ranks);  // a row's lacks the directions
  if (header.settings.trails) header.trailChecksum = trailChecksumOf(atoms, ranks);
  const std::string text = encodeHeader(header);
  const Preamble preamble{magic, checkpointVersion, static_cast<std::uint32_t>(text.size()),
                          hashOfBytes(text)};
  const std::string front =
      std::string(reinterpret_cast<const char*>(&preamble), sizeof preamble) + text;

  writePartial(path, ranks, [&](SharedFile& file) {
    file.append(std::as_bytes(std::span(front).first(ranks.isRoot() ? front.size() : 0)));
    file.append(motionPart.of(atoms));
    if (header.settings.trails) file.append(trailPart.of(atoms));
  });
  ranks.collectively([&] {
    std::error_code error;
    if (ranks.isRoot()) fs::rename(partialCheckpointPath(path), linkTarget(path), error);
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
  if (preamble.version < 1 || preamble.version > checkpointVersion) {
    throw InputError("{} is in checkpoint format {}, and this program reads formats 1 to {}", path,
                     preamble.version, checkpointVersion);
  }
  std::string text(std::min(preamble.headerBytes, longestHeader), '\0');
  file.read(text.data(), std::ssize(text));
  if (!file || hashOfBytes(text) != preamble.headerHash)
    throw damaged(path, "its header does not match its hash");

  CheckpointHeader header = decodeHeader(text, preamble.version, path);
  if (length - sizeof preamble - text.size() != header.bodyBytes)
    throw damaged(path, "its length does not match its atom count");
  return header;
}

std::vector<AtomState> readCheckpointAtoms(const std::string& path, const CheckpointHeader& header,
                                           const Communicator& ranks) {
  const std::uint64_t first = ranks.share().first(header.atomCount);
  std::vector<AtomState> atoms(ranks.share().end(header.atomCount) - first);
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](const Part& part, std::uint64_t section) {
    const std::uint64_t fromEnd = header.bodyBytes - section - first * part.bytes;
    part.read(file.seekg(-static_cast<std::streamoff>(fromEnd), std::ios::end), atoms);
  };
  read(motionPart, header.atomsOffset);
  if (header.settings.trails) read(trailPart, header.trailsOffset);

  constexpr double far = Box::longestEdge;
  const Region extent = header.box.extent({{{-far, -far, -far}, {far, far, far}}});
  const bool usable = file && std::ranges::all_of(atoms, [&](const AtomState& atom) {
                        return atom.species < header.settings.elements.size() &&
                               atom.held <= heldWholly && extent.contains(atom.position);
                      });
  if (checksumOf(atoms, ranks) != header.checksum || ranks.max(!usable) ||
      (header.settings.trails && trailChecksumOf(atoms, ranks) != header.trailChecksum)) {
    throw damaged(path, "its atoms do not match their checksum");
  }
  return atoms;
}

}  // namespace comd
