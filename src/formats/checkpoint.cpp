#include "formats/checkpoint.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "checks/tallies.hpp"
#include "formats/output_paths.hpp"
#include "parallel/shared_file.hpp"

#include "support/errors.hpp"

namespace comd {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "atoms are stored as they lie in memory");

constexpr std::array<char, 8> magic{'C', 'o', 'M', 'D', 'c', 'k', 'p', 't'};
constexpr std::uint32_t longestHeader = 1 << 30;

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
  if (ranks.isRoot()) fs::remove(partialPath(path), ignored);
}

void writePartial(const std::string& path, const Communicator& ranks,
                  const std::function<void(SharedFile&)>& fill) {
  discardPartial(path, ranks);  // one that was left behind may be a link
  try {
    SharedFile file(ranks, partialPath(path));
    fill(file);
    file.sync();
    file.close();
  } catch (const InputError&) {
    discardPartial(path, ranks);
    throw;
  }
}

/// Calls `visit(place in the record, place in the section, bytes)` for each column of a section.
void forEachColumnOf(const Section& section, const auto& visit) {
  std::size_t place = 0;
  for (const ColumnInfo& column : allColumns()) {
    if (section.columns.has(column.column))
      visit(column.inRecord, std::exchange(place, place + column.recordBytes), column.recordBytes);
  }
}

std::string bytesOf(const Section& section, const std::vector<AtomState>& atoms) {
  std::string bytes(atoms.size() * section.atomBytes, '\0');
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    forEachColumnOf(section, [&](std::size_t from, std::size_t to, std::size_t length) {
      std::memcpy(&bytes[k * section.atomBytes + to],
                  reinterpret_cast<const char*>(&atoms[k]) + from, length);
    });
  }
  return bytes;
}

void readSection(std::istream& file, const Section& section, std::vector<AtomState>& atoms) {
  std::string bytes(section.atomBytes, '\0');
  for (AtomState& atom : atoms) {
    file.read(bytes.data(), std::ssize(bytes));
    forEachColumnOf(section, [&](std::size_t to, std::size_t from, std::size_t length) {
      std::memcpy(reinterpret_cast<char*>(&atom) + to, &bytes[from], length);
    });
  }
}

std::uint64_t checksumOf(const Section& section, const std::vector<AtomState>& atoms,
                         const Communicator& ranks) {
  std::uint64_t checksum = 0;
  for (const AtomState& atom : atoms) checksum += columnsHash(atom, section.columns);
  return ranks.sum(checksum);
}

/// Calls `append(bytes)` with this rank's share of each part of the file, in turn.
void encodeCheckpoint(const SavedState& state, const Communicator& ranks,
                      const std::function<void(const std::string&)>& append) {
  CheckpointHeader header = state.header;
  header.sections.clear();
  const ColumnSet columns = stateColumns(header.settings, header.holdsAtoms);
  for (const ColumnInfo& column : allColumns()) {
    if (!columns.has(column.column) || header.stores(column.column)) continue;
    Section& section = header.sections.emplace_back(std::string(column.section));
    if (!section.isOfMotion()) section.checksum = checksumOf(section, state.atoms, ranks);
  }
  const std::string text = encodeHeader(header);
  if (text.size() > longestHeader) throw InputError("its parts take over 1 GB");
  const Preamble preamble{magic, versionFor(header), static_cast<std::uint32_t>(text.size()),
                          hashOfBytes(text)};
  append(ranks.isRoot()
             ? std::string(reinterpret_cast<const char*>(&preamble), sizeof preamble) + text
             : "");
  for (const Section& section : header.sections) append(bytesOf(section, state.atoms));
}

/// Release 2.1.0 kept the minimiser's two columns in the halves of the velocities' bits.
void unpackDescent(AtomState& atom) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint64_t bits = bitsOf(std::exchange(atom.velocity[axis], 0));
    atom.direction[axis] = floatFromBits(static_cast<std::uint32_t>(bits >> 32));
    atom.firstForce[axis] = floatFromBits(static_cast<std::uint32_t>(bits));
  }
}

InputError damaged(const std::string& path, const char* how) {
  return InputError("the checkpoint {} is damaged: {}", path, how);
}

CheckpointHeader readHeader(std::istream& file, std::uint64_t length, const std::string& path) {
  Preamble preamble{};
  file.read(reinterpret_cast<char*>(&preamble), sizeof preamble);
  if (!file || preamble.magic != magic) throw InputError("{} is not a checkpoint", path);
  if (preamble.version < 1 || preamble.version > checkpointVersion) {
    throw InputError("{} is in checkpoint format {}, and this program reads formats 1 to {}", path,
                     preamble.version, checkpointVersion);
  }
  std::string text(std::min<std::uint64_t>({preamble.headerBytes, longestHeader, length}), '\0');
  file.read(text.data(), std::ssize(text));
  if (!file || hashOfBytes(text) != preamble.headerHash)
    throw damaged(path, "its header does not match its hash");

  CheckpointHeader header = decodeHeader(text, preamble.version, path);
  if (length - sizeof preamble - text.size() != header.bodyBytes)
    throw damaged(path, "its length does not match its atom count");
  return header;
}

std::vector<AtomState> readAtoms(std::istream& file, const std::string& path,
                                 const CheckpointHeader& header, const Communicator& ranks) {
  const std::uint64_t first = ranks.share().first(header.atomCount);
  std::vector<AtomState> atoms(ranks.share().end(header.atomCount) - first);
  for (const Section& section : header.sections) {
    const std::uint64_t fromEnd = header.bodyBytes - section.offset - first * section.atomBytes;
    readSection(file.seekg(-static_cast<std::streamoff>(fromEnd), std::ios::end), section, atoms);
  }

  constexpr double far = Box::longestEdge;
  const Region extent = header.box.extent({{{-far, -far, -far}, {far, far, far}}});
  const bool usable = file && std::ranges::all_of(atoms, [&](const AtomState& atom) {
                        return atom.species < header.settings.elements.size() &&
                               atom.held <= heldWholly && extent.contains(atom.position);
                      });
  bool sound = comd::checksumOf(atoms, ranks) == header.checksum;
  for (const Section& section : header.sections)
    sound =
        sound && (section.isOfMotion() || checksumOf(section, atoms, ranks) == section.checksum);
  if (ranks.max(!usable) || !sound) throw damaged(path, "its atoms do not match their checksum");
  if (header.descent && !header.stores(Column::direction))
    std::ranges::for_each(atoms, unpackDescent);
  return atoms;
}

}  // namespace

std::uint64_t checksumOf(const std::vector<AtomState>& atoms, const Communicator& ranks) {
  std::uint64_t checksum = 0;
#pragma omp parallel for reduction(+ : checksum)
  for (const AtomState& atom : atoms) checksum += stateHash(atom);
  return ranks.sum(checksum);
}

void requireWritableCheckpoint(const std::string& path, const Communicator& ranks) {
  ranks.collectively([&] { requireReplaceable(path); });
  writePartial(path, ranks, [](SharedFile& /*file*/) {});
  discardPartial(path, ranks);
}

void writeCheckpoint(const std::string& path, const SavedState& state, const Communicator& ranks) {
  writePartial(path, ranks, [&](SharedFile& file) {
    encodeCheckpoint(state, ranks, [&](const std::string& bytes) {
      file.append(std::as_bytes(std::span(bytes)));
    });
  });
  ranks.collectively([&] {
    std::error_code error;
    if (ranks.isRoot()) fs::rename(partialPath(path), linkTarget(path), error);
    if (error) throw InputError("cannot write {}: {}", path, error.message());
  });
}

CheckpointHeader readCheckpointHeader(const std::string& path) {
  std::error_code error;
  const std::uint64_t length = fs::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file)
    throw InputError("cannot read {}: {}", path, error ? error.message() : std::strerror(errno));
  return readHeader(file, length, path);
}

std::vector<AtomState> readCheckpointAtoms(const std::string& path, const CheckpointHeader& header,
                                           const Communicator& ranks) {
  std::ifstream file(path, std::ios::binary);
  return readAtoms(file, path, header, ranks);
}

std::string checkpointBytes(const SavedState& state, const Communicator& rank) {
  std::string all;
  encodeCheckpoint(state, rank, [&](const std::string& bytes) { all += bytes; });
  return all;
}

SavedState parseCheckpoint(const std::string& bytes, const std::string& name,
                           const Communicator& rank) {
  std::istringstream stream(bytes);
  const CheckpointHeader header = readHeader(stream, bytes.size(), name);
  return {header, readAtoms(stream, name, header, rank)};
}

}  // namespace comd
