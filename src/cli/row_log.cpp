#include "cli/row_log.hpp"

#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace comd {

void RowLog::add(const Row& row) {
  // Where there is no room for the file, the rows stay in memory.
  if (latest_.size() == batch && spill()) latest_.clear();
  latest_.push_back(row);
}

bool RowLog::spill() {
  if (!file_) {
    std::error_code ignored;
    std::string path = std::filesystem::temp_directory_path(ignored) / "comd-rows-XXXXXX";
    file_ = Descriptor(mkstemp(path.data()));
    if (!file_) return false;
    unlink(path.c_str());
  }
  constexpr ssize_t bytes = batch * sizeof(PlainRow);
  if (write(file_.number(), latest_.data(), bytes) != bytes) return false;
  batchesInFile_ += 1;
  return true;
}

void RowLog::forEach(const std::function<void(const Row&)>& visit) const {
  constexpr ssize_t bytes = batch * sizeof(PlainRow);
  std::vector<PlainRow> rows(batch);
  for (std::size_t k = 0; k < batchesInFile_; ++k) {
    if (pread(file_.number(), rows.data(), bytes, static_cast<off_t>(k) * bytes) != bytes)
      throw std::system_error(errno, std::generic_category(), "reading back the rows");
    for (const PlainRow& row : rows) visit(Row(row));
  }
  for (const PlainRow& row : latest_) visit(Row(row));
}

}  // namespace comd
