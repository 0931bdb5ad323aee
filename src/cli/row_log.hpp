// The rows of a run, kept for its reports. All but the latest wait in a temporary file, so that a
// long run takes no more memory than a short one.
#pragma once

#include <functional>
#include <vector>

#include "formats/row.hpp"
#include "support/descriptor.hpp"

namespace comd {

class RowLog {
 public:
  std::vector<std::string> elements;  // that columns are named after

  void add(const Row& row);
  bool empty() const { return latest_.empty(); }
  void forEach(const std::function<void(const Row&)>& visit) const;

 private:
  static constexpr std::size_t batch = 1024;

  std::size_t rowBytes() const { return sizeof(PlainRow) + columns_.size() * sizeof(double); }
  bool spill();

  Descriptor file_;  // it has no name, so it goes with the process
  std::size_t batchesInFile_ = 0;
  Reported columns_;  // of the parts, which are the same in all rows of a run
  /// For each row, its PlainRow and then the values of those columns.
  std::vector<std::byte> latest_;
};

}  // namespace comd
