// What a run says of itself.
#pragma once

#include <string>
#include <vector>

namespace comd {

class Verdict {
 public:
  void warn(const std::string& reason) { reasons_.push_back(reason); }
  void fail(const std::string& reason) {
    reasons_.insert(reasons_.begin(), reason);
    failed_ = true;
  }

  bool failed() const { return failed_; }
  const char* word() const { return failed_ ? "FAIL" : reasons_.empty() ? "PASS" : "WARN"; }
  const std::vector<std::string>& reasons() const { return reasons_; }

 private:
  std::vector<std::string> reasons_;
  bool failed_ = false;
};

}  // namespace comd
