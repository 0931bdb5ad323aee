#include "formats/gzip_member.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>
#include <vector>

namespace comd {
namespace {

constexpr int windowBits = 15, withGzipFrame = 16;

Bytef* bytesOf(char* text) { return reinterpret_cast<Bytef*>(text); }

}  // namespace

void TextDigest::append(const TextDigest& next) {
  crc = crc32_combine(crc, next.crc, static_cast<z_off_t>(next.length));
  length += next.length;
}

TextDigest compressBlock(std::string& text) {
  if (text.empty()) return {};
  constexpr int memoryLevel = 8, flushBytes = 16;
  z_stream stream{};
  // Digits gain little from a longer search.
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -windowBits, memoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string block(deflateBound(&stream, text.size()) + flushBytes, '\0');
  stream.next_in = bytesOf(text.data());
  stream.avail_in = text.size();
  stream.next_out = bytesOf(block.data());
  stream.avail_out = block.size();
  deflate(&stream, Z_SYNC_FLUSH);  // which ends on a whole byte, and leaves the member open
  const TextDigest digest{crc32_z(0, bytesOf(text.data()), text.size()), text.size()};
  text = block.substr(0, stream.total_out);
  deflateEnd(&stream);
  return digest;
}

/// The magic number and the method; no flags, no time and no hints; made on Unix.
std::string gzipMemberStart() { return {"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10}; }

std::string gzipMemberEnd(const TextDigest& whole) {
  std::string end("\x03\0", 2);  // an empty last block
  for (const std::uint64_t word : {whole.crc, whole.length}) {
    for (int shift = 0; shift < 32; shift += 8) end += static_cast<char>(word >> shift);
  }
  return end;
}

std::optional<std::string> peekIntoGzipMember(std::istream& file) {
  constexpr std::size_t piece = 1 << 16;
  const std::streamoff first = file.tellg();
  z_stream stream{};
  if (inflateInit2(&stream, windowBits + withGzipFrame) != Z_OK) throw std::bad_alloc();
  std::vector<char> packed(piece), text(piece);
  std::string start;
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      stream.next_in = bytesOf(packed.data());
      stream.avail_in = file.read(packed.data(), piece).gcount();
    }
    stream.next_out = bytesOf(text.data());
    stream.avail_out = piece;
    status = inflate(&stream, Z_NO_FLUSH);
    if (start.size() < piece) start.append(text.data(), piece - stream.avail_out);
  }
  const auto length = static_cast<std::streamoff>(stream.total_in);
  inflateEnd(&stream);
  if (status != Z_STREAM_END) return {};
  file.clear();
  file.seekg(first + length);
  return start;
}

}  // namespace comd
