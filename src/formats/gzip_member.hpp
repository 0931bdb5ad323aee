// A gzip member (RFC 1952) that is made of blocks. Each is compressed by itself, on any thread of
// any rank, so the bytes depend only on where the text was cut.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>

namespace comd {

/// Of some text, as the end of a member has it.
struct TextDigest {
  std::uint64_t crc = 0, length = 0;

  void append(const TextDigest& next);
};

/// Replaces a text by its block.
TextDigest compressBlock(std::string& text);
std::string gzipMemberStart();
std::string gzipMemberEnd(const TextDigest& whole);

/// Moves past the next member, and returns the start of its text; nothing unless it is whole.
std::optional<std::string> peekIntoGzipMember(std::istream& file);

}  // namespace comd
