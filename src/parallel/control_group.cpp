#include "parallel/control_group.hpp"

#include <sys/stat.h>

#include <fstream>

namespace comd {
namespace {

/// Where there is no limit, a file is missing or holds "max" or -1. None of those is above 0.
double numberIn(const std::string& path, int place = 0) {
  std::ifstream file(path);
  double number = 0;
  for (int k = 0; k <= place; ++k) {
    if (!(file >> number)) return 0;
  }
  return number;
}

using Reader = double (*)(const std::string& folder);

GroupLimit tightest(const std::string& root, const std::string& controller, Reader v1, Reader v2) {
  GroupLimit limit;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    // A container may see its own group at the top, and none of the folders that the path names.
    const std::string top = root + "/sys/fs/cgroup/" + (unified ? "" : controller);
    for (path.insert(0, "/"); !path.empty(); path.resize(path.rfind('/'))) {
      const double amount = (unified ? v2 : v1)(top + path);
      struct stat folder {};
      if (amount > 0 && amount <= limit.amount && stat((top + path).c_str(), &folder) == 0)
        limit = {amount, folder.st_ino};
    }
  }
  return limit;
}

}  // namespace

GroupLimit cpuQuota(const std::string& root) {
  return tightest(
      root, "cpu",
      [](const std::string& folder) {
        return numberIn(folder + "/cpu.cfs_quota_us") / numberIn(folder + "/cpu.cfs_period_us");
      },
      [](const std::string& folder) {
        return numberIn(folder + "/cpu.max") / numberIn(folder + "/cpu.max", 1);
      });
}

GroupLimit memoryLimit(const std::string& root) {
  return tightest(
      root, "memory",
      [](const std::string& folder) { return numberIn(folder + "/memory.limit_in_bytes"); },
      [](const std::string& folder) { return numberIn(folder + "/memory.max"); });
}

}  // namespace comd
