#include "formats/dump.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "support/discard.hpp"
#include "support/threads.hpp"

namespace comd {
namespace {

/// Each is put into words, and compressed, by itself. They are cut by id, whatever the ranks.
constexpr std::uint64_t atomsPerBlock = 4096;

struct Survey {
  std::uint64_t highestId = 0;
  int maskWidth = 0;
  Bounds span;

  void merge(const Survey& other) {
    highestId = std::max(highestId, other.highestId);
    maskWidth = std::max(maskWidth, other.maskWidth);
    span.merge(other.span);
  }
};

Survey surveyOf(const std::vector<AtomRecord>& atoms, const Box& box) {
  const Triangle toFractions = inverse(box.cell());
  const bool open = box.periodic() != allAxes;
  Survey survey;
  for (const auto& [atom, result] : atoms) {
    survey.highestId = std::max(survey.highestId, atom.id);
    if (atom.held != 0)
      survey.maskWidth = std::max(survey.maskWidth, atom.held == heldWholly ? 1 : 3);
    if (open) survey.span.add(times(toFractions, box.wrap(atom.position)));
  }
  return survey;
}

std::vector<FrameSection> sectionsOf(const Frame& frame, DumpFormat format) {
  if (format == DumpFormat::xyz) return asExtendedXyz(frame);
  return format == DumpFormat::lammpsDump ? asLammpsDump(frame) : asLammpsData(frame);
}

}  // namespace

DumpFile::DumpFile(const Communicator& ranks, const std::string& path, DumpFormat format,
                   bool extend)
    : ranks_(ranks),
      path_(path),
      format_(format),
      file_(std::make_unique<SharedFile>(ranks, path, extend)) {}

void DumpFile::write(Frame frame, std::vector<AtomRecord> atoms) {
  finish();
  if (format_ == DumpFormat::lammpsData) {  // which holds one frame
    file_->close();
    file_ = std::make_unique<SharedFile>(ranks_, path_);
  }
  const Survey survey = ranks_.merged(surveyOf(atoms, frame.now.box));
  frame.maskWidth = survey.maskWidth;
  frame.span = survey.span.region;
  const std::uint64_t blocks = frame.now.atoms / atomsPerBlock + 1;
  const std::uint64_t idsPerBlock = survey.highestId / blocks + 1;
  if (ranks_.size() > 1) {
    const std::uint64_t idsPerRank = (blocks / ranks_.size() + 1) * idsPerBlock;
    const auto share = [&]<class Item>(std::vector<Item>& items, const auto& idOf) {
      std::map<int, std::vector<Item>> outgoing;
      for (const Item& item : items)
        outgoing[static_cast<int>(idOf(item) / idsPerRank)].push_back(item);
      discard(items);
      items = ranks_.route(outgoing);
    };
    share(atoms, [](const AtomRecord& atom) { return atom.state.id; });
    for (FrameColumns& columns : frame.measured) share(columns.atoms, std::mem_fn(&AtomValues::id));
  }
  for (FrameColumns& columns : frame.measured)
    std::ranges::sort(columns.atoms, {}, &AtomValues::id);

  const std::size_t threads = std::max<std::size_t>(freeThreads() - 1, 1);
  pending_ = std::async(
      std::launch::async,
      [this, frame = std::move(frame), atoms = std::move(atoms), idsPerBlock, threads]() mutable {
        std::vector<Text> sections = encode(frame, std::exchange(atoms, {}), idsPerBlock, threads);
        // Several ranks must agree on their offsets, and only the main thread may call MPI.
        if (ranks_.size() == 1) append(std::exchange(sections, {}));
        return sections;
      });
}

std::vector<DumpFile::Text> DumpFile::encode(const Frame& frame,
                                             const std::vector<AtomRecord>& atoms,
                                             std::uint64_t idsPerBlock, std::size_t threads) const {
  using Entry = std::pair<std::uint64_t, const AtomRecord*>;
  std::map<std::uint64_t, std::vector<Entry>> byBlock;
  for (const AtomRecord& atom : atoms)
    byBlock[atom.state.id / idsPerBlock].emplace_back(atom.state.id, &atom);
  std::vector<std::vector<Entry>> blocks(1);  // the first is for the lead
  for (auto& block : byBlock) blocks.push_back(std::move(block.second));

  std::vector<Text> sections;
  for (const FrameSection& section : sectionsOf(frame, format_)) {
    Text& text = sections.emplace_back(Text{std::vector<std::string>(blocks.size())});
    std::vector<TextDigest> digests(blocks.size());
    if (ranks_.isRoot()) text.blocks[0] = section.lead;
    onNewThreads(std::min(threads, byBlock.size()), [&](Share share) {
      std::string lines;
      for (std::size_t k = share.first(blocks.size()); k < share.end(blocks.size()); ++k) {
        std::ranges::sort(blocks[k]);
        lines.assign(text.blocks[k]);
        for (const Entry& entry : blocks[k]) section.addLine(lines, *entry.second);
        if (isGzipName(path_)) digests[k] = compressBlock(lines);
        text.blocks[k] = lines;
      }
    });
    for (const TextDigest& digest : digests) text.digest.append(digest);
  }
  return sections;
}

void DumpFile::append(std::vector<Text> sections) {
  if (isGzipName(path_) && !sections.empty()) {
    TextDigest whole;
    for (const Text& text : sections) {
      for (const TextDigest& part : ranks_.gathered<TextDigest>({&text.digest, 1}))
        whole.append(part);
    }
    if (ranks_.isRoot()) sections.front().blocks[0].insert(0, gzipMemberStart());
    if (ranks_.rank() == ranks_.size() - 1) sections.back().blocks.push_back(gzipMemberEnd(whole));
  }
  for (const Text& text : sections) {
    std::vector<std::span<const std::byte>> pieces;
    pieces.reserve(text.blocks.size());
    for (const std::string& block : text.blocks) pieces.push_back(std::as_bytes(std::span(block)));
    file_->appendPieces(pieces);
  }
}

void DumpFile::advance() {
  if (!pending_.valid()) return;
  if (ranks_.min(pending_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) finish();
}

void DumpFile::finish() {
  if (pending_.valid()) append(pending_.get());
}

void DumpFile::sync() {
  finish();
  file_->sync();
}

void DumpFile::close() {
  finish();
  file_->close();
}

SoundPart DumpFile::findSoundPart(std::istream& file, const Measurement& now, DumpFormat format,
                                  bool gzipped, bool countVaries) {
  const auto readLabel = format == DumpFormat::xyz ? readXyzLabel : readLammpsDumpLabel;
  SoundPart sound;
  for (std::string line;;) {
    std::istringstream start(gzipped ? peekIntoGzipMember(file).value_or("") : "");
    const std::optional<FrameLabel> label = readLabel(gzipped ? start : file);
    if (!label || label->step > now.step) return sound;
    const bool differs =
        label->step == now.step && label->energy.value_or(now.potential) != now.potential;
    if (differs || (label->atoms != now.atoms && !countVaries)) return {};
    for (std::uint64_t atom = 0; atom < label->atoms && !gzipped; ++atom) {
      if (!readWholeLine(file, line)) return sound;
    }
    sound = {static_cast<std::uint64_t>(file.tellg()), label->step};
  }
}

}  // namespace comd
