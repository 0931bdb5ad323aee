#include "cli/row_log.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace comd {

void RowLog::add(const Row& row) {
  columns_ = row.reported;
  // Where there is no room for the file, the rows stay in memory.
  if (latest_.size() == batch * rowBytes() && spill()) latest_.clear();
  const auto append = [&](const auto& item) {
    std::ranges::copy(std::as_bytes(std::span(&item, 1)), std::back_inserter(latest_));
  };
  append(static_cast<const PlainRow&>(row));
  for (const Figure& figure : row.reported) append(figure.value);
}

bool RowLog::spill() {
  if (!file_) {
    std::error_code ignored;
    std::string path = std::filesystem::temp_directory_path(ignored) / "comd-rows-XXXXXX";
    file_ = Descriptor(mkstemp(path.data()));
    if (!file_) return false;
    unlink(path.c_str());
  }
  if (write(file_.number(), latest_.data(), latest_.size()) != std::ssize(latest_)) return false;
  batchesInFile_ += 1;
  return true;
}

void RowLog::forEach(const std::function<void(const Row&)>& visit) const {
  const auto visitAll = [&](const std::vector<std::byte>& rows) {
    Row row;
    row.reported = columns_;
    for (const std::byte* next = rows.data(); next < rows.data() + rows.size(); visit(row)) {
      const auto take = [&](auto& item) {
        std::memcpy(static_cast<void*>(&item), next, sizeof item);
        next += sizeof item;
      };
      take(static_cast<PlainRow&>(row));
      for (Figure& figure : row.reported) take(figure.value);
    }
  };
  std::vector<std::byte> rows(batchesInFile_ > 0 ? batch * rowBytes() : 0);
  for (std::size_t k = 0; k < batchesInFile_; ++k) {
    if (pread(file_.number(), rows.data(), rows.size(), static_cast<off_t>(k * rows.size())) !=
        std::ssize(rows))
      throw std::system_error(errno, std::generic_category(), "reading back the rows");
    visitAll(rows);
  }
  visitAll(latest_);
}

}  // namespace comd
