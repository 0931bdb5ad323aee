// A file of frames. Other threads put each frame into words while the steps go on.
#pragma once

#include <future>
#include <string>

#include "formats/frame.hpp"
#include "formats/gzip_member.hpp"
#include "formats/resumption.hpp"
#include "parallel/shared_file.hpp"

namespace comd {

/// All ranks call it together. If the file cannot be written, all throw InputError, perhaps from a
/// later call than the frame's own.
class DumpFile {
 public:
  DumpFile(const Communicator& ranks, const std::string& path, DumpFormat format, bool extend);

  /// `atoms` are this rank's. It fills in what the frame says of all atoms.
  void write(Frame frame, std::vector<AtomRecord> atoms);
  /// Hands the last frame to the system: `finish` waits for it, and `advance` only if it is ready.
  void advance();
  void finish();
  void sync();
  void close();

  static SoundPart findSoundPart(std::istream& file, const Measurement& now, DumpFormat format,
                                 bool gzipped, bool countVaries);

 private:
  /// A rank's part of a section.
  struct Text {
    std::vector<std::string> blocks;
    TextDigest digest;
  };

  std::vector<Text> encode(const Frame& frame, const std::vector<AtomRecord>& atoms,
                           std::uint64_t idsPerBlock, std::size_t threads) const;
  void append(std::vector<Text> sections);

  Communicator ranks_;
  std::string path_;
  DumpFormat format_;
  std::unique_ptr<SharedFile> file_;
  std::future<std::vector<Text>> pending_;  // last, so that it is waited for first
};

}  // namespace comd
