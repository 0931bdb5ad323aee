#include "parallel/node.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace comd {
namespace {

bool isSet(const char* variable) { return std::getenv(variable) != nullptr; }

/// Up to two ranks, mpirun by default ties each to a single core, as if none had threads. A
/// binding that the user asked for is left alone.
void undoDefaultBinding(const Communicator& node) {
  const std::array userChoices{"OMPI_MCA_hwloc_base_binding_policy",
                               "OMPI_MCA_hwloc_base_cpu_set",
                               "OMPI_MCA_hwloc_base_cpu_list",
                               "OMPI_MCA_rmaps_base_mapping_policy",
                               "OMPI_MCA_rmaps_base_cpus_per_rank",
                               "OMPI_MCA_orte_rankfile",
                               "OMP_PLACES",
                               "OMP_PROC_BIND"};
  if (node.size() > 2 || !isSet("OMPI_MCA_orte_bound_at_launch")) return;
  if (std::ranges::any_of(userChoices, isSet)) return;
  cpu_set_t launchers;
  if (sched_getaffinity(getppid(), sizeof launchers, &launchers) == 0) {
    sched_setaffinity(0, sizeof launchers, &launchers);  // if refused, the binding simply stays
  }
}

/// The processors that this rank's threads may run on, as flags.
std::vector<int> allowedProcessors() {
  std::vector<int> allowed(CPU_SETSIZE);
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) CPU_ZERO(&mask);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) allowed[cpu] = CPU_ISSET(cpu, &mask) ? 1 : 0;
  // With OMP_PLACES the first thread is already tied to the first place.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cpus(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) allowed[cpu % CPU_SETSIZE] = 1;
  }
  return allowed;
}

/// What follows the colon on the first line that starts with `key`.
std::string fieldOf(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return {};
}

}  // namespace

ThreadChoice shareOutCores(const Communicator& node) {
  undoDefaultBinding(node);
  const std::vector<int> mine = allowedProcessors();
  std::vector<int> users = mine;
  node.sumInPlace(users);
  if (isSet("OMP_NUM_THREADS")) return {omp_get_max_threads(), "OMP_NUM_THREADS"};

  double share = 1e-9;
  int cores = 0;
  for (std::size_t cpu = 0; cpu < mine.size(); ++cpu) {
    if (mine[cpu] != 0) share += 1.0 / users[cpu];
    if (users[cpu] != 0) cores += 1;
  }
  const int threads = std::max(1, static_cast<int>(share));
  omp_set_num_threads(threads);
  return {threads, fmt::format("{} core(s) for {} rank(s) on the node", cores, node.size())};
}

std::uint64_t availableHostMemory() {
  std::uint64_t bytes =
      std::strtoull(fieldOf("/proc/meminfo", "MemAvailable").c_str(), nullptr, 10);
  bytes = bytes > 0 ? bytes * 1024 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // A batch system may set the limit on any group above this process's own.
  std::string group = "/" + fieldOf("/proc/self/cgroup", "0::");
  for (; !group.empty(); group.resize(group.rfind('/'))) {
    std::uint64_t limit = 0;
    if (std::ifstream("/sys/fs/cgroup" + group + "/memory.max") >> limit) {
      bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

std::uint64_t peakHostMemory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

std::string processorName() {
  const std::string name = fieldOf("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace comd
