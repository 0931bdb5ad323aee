#pragma once

#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace comd {

/// The text of a file, which may be gzipped. It throws InputError if the file cannot be read.
class InputFile : public std::istream {
 public:
  /// `what` says what the file is for.
  InputFile(const std::string& path, std::string_view what);
  ~InputFile() override;

  /// Then a seek has to inflate all that lies before its goal.
  bool isCompressed() const;

 private:
  class Buffer;
  std::unique_ptr<Buffer> buffer_;
};

}  // namespace comd
