#include "formats/input_file.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <vector>

#include "support/errors.hpp"

namespace comd {

class InputFile::Buffer final : public std::streambuf {
 public:
  Buffer(const std::string& path, std::string_view what)
      : name_(fmt::format("the {} {}", what, path)) {
    // A pipe could block for ever, and could not be read twice or by several ranks.
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
      fail(error ? error.message() : "not a regular file");
    file_.reset(gzopen(path.c_str(), "rbe"));
    if (!file_) fail(std::strerror(errno));
    compressed = gzdirect(file_.get()) == 0;
  }

  bool compressed = false;

 private:
  int_type underflow() override {
    start_ += egptr() - eback();
    const int length = gzread(file_.get(), text_.data(), text_.size());
    int code = Z_OK;
    if (length <= 0) gzerror(file_.get(), &code);
    if (code == Z_ERRNO) fail(std::strerror(errno));
    if (code != Z_OK) fail("its gzip data is damaged or cut short");
    if (compressed) limitLine({text_.data(), static_cast<std::size_t>(length)});
    setg(text_.data(), text_.data(), text_.data() + length);
    return length > 0 ? traits_type::to_int_type(text_[0]) : traits_type::eof();
  }

  pos_type seekpos(pos_type goal, std::ios::openmode /*reading*/) override {
    const off_type ahead = off_type(goal) - start_;
    if (ahead >= 0 && ahead <= egptr() - eback()) {
      setg(eback(), eback() + ahead, egptr());
    } else {
      start_ = gzseek(file_.get(), off_type(goal), SEEK_SET);
      if (start_ < 0) fail(std::strerror(errno));
      setg(nullptr, nullptr, nullptr);
      lineBytes_ = 0;
    }
    return goal;
  }

  /// Readers hold a line at a time, and a small file can inflate to one of any length.
  void limitLine(std::string_view piece) {
    constexpr std::size_t longestMib = 8;
    lineBytes_ += std::min(piece.find('\n'), piece.size());
    if (lineBytes_ > longestMib << 20)
      fail(fmt::format("it has a line of over {} MiB, the limit for a gzipped file", longestMib));
    if (const std::size_t last = piece.rfind('\n'); last != piece.npos)
      lineBytes_ = piece.size() - last - 1;
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw InputError("cannot read {}: {}", name_, reason);
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
  std::vector<char> text_ = std::vector<char>(1 << 16);
  std::size_t lineBytes_ = 0;  // of the line that the text ends in
  off_type start_ = 0;         // of that text, in the whole
};

InputFile::InputFile(const std::string& path, std::string_view what)
    : std::istream(nullptr), buffer_(std::make_unique<Buffer>(path, what)) {
  rdbuf(buffer_.get());
  exceptions(badbit);
}

InputFile::~InputFile() = default;

bool InputFile::isCompressed() const { return buffer_->compressed; }

}  // namespace comd
