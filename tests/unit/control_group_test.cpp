#include "parallel/control_group.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

namespace comd {
namespace {

class ControlGroup : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = root + (name[0] == '/' ? "" : "/sys/fs/cgroup/") + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }

  const std::string root = testing::TempDir() + "comd-groups-" + std::to_string(getpid());
};

TEST_F(ControlGroup, Version2TakesTheTightestAbove) {
  write("/proc/self/cgroup", "0::/job/step/task");
  write("job/cpu.max", "250000 100000");
  write("job/step/cpu.max", "400000 100000");
  write("job/step/task/cpu.max", "max 100000");
  write("job/memory.max", "max");
  write("job/step/memory.max", "4294967296");
  EXPECT_EQ(cpuQuota(root).amount, 2.5);
  EXPECT_EQ(memoryLimit(root).amount, 4294967296);
  EXPECT_NE(cpuQuota(root).group, memoryLimit(root).group);
}

TEST_F(ControlGroup, Version1HasAPathForEachController) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:memory:/slurm/job\n2:cpu,cpuacct:/batch\n0::/");
  write("cpu/cpu.cfs_quota_us", "-1");
  write("cpu/batch/cpu.cfs_quota_us", "150000");
  write("cpu/other/cpu.cfs_quota_us", "1000");
  for (const std::string group : {"cpu", "cpu/batch", "cpu/other"})
    write(group + "/cpu.cfs_period_us", "50000");
  write("memory/slurm/memory.limit_in_bytes", "9223372036854771712");
  write("memory/slurm/job/memory.limit_in_bytes", "1000000");
  EXPECT_EQ(cpuQuota(root).amount, 3);
  EXPECT_EQ(memoryLimit(root).amount, 1e6);
}

TEST_F(ControlGroup, AContainerSeesItsOwnAtTheTop) {
  write("/proc/self/cgroup", "4:memory:/docker/abc");
  write("memory/memory.limit_in_bytes", "5000");
  EXPECT_EQ(memoryLimit(root).amount, 5000);
  EXPECT_TRUE(std::isinf(cpuQuota(root).amount));
}

}  // namespace
}  // namespace comd
