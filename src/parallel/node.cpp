#include "parallel/node.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "parallel/control_group.hpp"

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

/// Those that it could run on if it were not bound: the kernel cuts a mask down to the cpuset.
std::vector<int> permittedProcessors() {
  std::vector<int> permitted;
  std::thread([&] {
    cpu_set_t all;
    std::memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);  // of this thread only
    permitted = allowedProcessors();
  }).join();
  return permitted;
}

/// The hardware threads of one core count once.
int physicalCores(const std::vector<int>& processors) {
  std::set<int> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (processors[cpu] == 0) continue;
    int first = cpu;
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        first;
    cores.insert(first);
  }
  return static_cast<int>(cores.size());
}

std::string idleCoresRemark(const std::vector<int>& used, double quota) {
  const std::vector<int> permitted = permittedProcessors();
  if (std::ranges::count(used, 0) <= std::ranges::count(permitted, 0)) return {};
  const int busy = physicalCores(used), all = physicalCores(permitted);
  if (2 * busy > std::min<double>(all, quota)) return {};
  return fmt::format(
      "the ranks on {} are bound to {} of its {} cores; start more ranks, or give each more cores "
      "(mpirun --bind-to none, srun --cpus-per-task)",
      hostName(), busy, all);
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
  static std::once_flag first;  // later, `node` may be only a part of the node's ranks
  std::call_once(first, undoDefaultBinding, node);
  const std::vector<int> mine = allowedProcessors();
  std::vector<int> users = mine;
  node.sumInPlace(users);
  const GroupLimit quota = cpuQuota();
  const double myQuota = quota.amount / node.split(static_cast<int>(quota.group % INT_MAX)).size();

  double share = 0;
  int cores = 0;
  for (std::size_t cpu = 0; cpu < mine.size(); ++cpu) {
    if (mine[cpu] != 0) share += 1.0 / users[cpu];
    if (users[cpu] != 0) cores += 1;
  }
  ThreadChoice choice{omp_get_max_threads(), "OMP_NUM_THREADS"};
  const bool typed = isSet("OMP_NUM_THREADS");
  if (!typed) {
    choice.threads = std::max(1, static_cast<int>(std::min(share, myQuota) + 1e-9));
    choice.reason = myQuota < share
                        ? fmt::format("a CPU quota of {:.3g} core(s) for each rank", myQuota)
                        : fmt::format("{} core(s) for {} rank(s) on the node", cores, node.size());
    omp_set_num_threads(choice.threads);
  }
  // Someone who asks for few threads means to leave cores idle.
  if (node.isRoot() && (!typed || choice.threads > share + 1e-9))
    choice.idleCores = idleCoresRemark(users, myQuota * node.size());
  return choice;
}

std::optional<int> rankOnNode() {
  // The innermost launcher decides: mpirun's ranks inherit the variables of its daemons' srun.
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                               "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const char* value = std::getenv(variable)) return std::max(0, std::atoi(value));
  }
  return {};
}

std::string allowedCores() {
  const std::vector<int> allowed = allowedProcessors();
  std::string list;
  for (int first = 0; first < CPU_SETSIZE; ++first) {
    if (allowed[first] == 0) continue;
    int last = first;
    while (last + 1 < CPU_SETSIZE && allowed[last + 1] != 0) ++last;
    list += fmt::format("{}{}", list.empty() ? "" : ",", first);
    if (last > first) list += fmt::format("-{}", last);
    first = last;
  }
  return list;
}

std::uint64_t availableHostMemory() {
  std::uint64_t bytes =
      std::strtoull(fieldOf("/proc/meminfo", "MemAvailable").c_str(), nullptr, 10);
  bytes = bytes > 0 ? bytes * 1024 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return static_cast<std::uint64_t>(std::min(static_cast<double>(bytes), memoryLimit().amount));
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
