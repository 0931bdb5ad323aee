#include "setup/memory_plan.hpp"

#include <array>

#include "backend/pair_engine.hpp"
#include "domain/atom_store.hpp"
#include "parallel/node.hpp"
#include "parts/trial_machine.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double bytesPerAtom = 160;   // state, results, cells and tiles
constexpr double bytesPerGhost = 140;  // the same, and messages
constexpr double bytesPerSite = 130;   // for site energies: shares, and tiles for the search
constexpr double bytesPerWorkspaceRow = 56;
constexpr double bytesPerEntrant = 34, bytesPerVisit = 56, bytesPerRoomRow = 80;  // of Monte Carlo
constexpr double bytesPerSavedAtom = 600;
constexpr double bytesPerAuditedAtom = 1300;  // or one in a frame
constexpr double mostAtoms = 0x1p40;          // see WideSum

}  // namespace

MemoryPlan::MemoryPlan(const System& system, const Int3& grid, const ListMemory& lists) {
  atoms = system.atomCount / product<double>(grid);
  double withGhosts = atoms;
  for (int axis = 0; axis < 3; ++axis)
    withGhosts *= 1 + 2 * system.reach() * grid[axis] / system.filledSize[axis];
  ghosts = withGhosts - atoms;
  backendBytes = atoms * (bytesPerAtom + system.neighborsPerAtom() * lists.bytesPerNeighbor) +
                 ghosts * bytesPerGhost;
  if (system.potential.hasSiteEnergies()) {
    const double rows = 1.2 * system.neighborsPerAtom() + 4;
    backendBytes = atoms * (bytesPerAtom + bytesPerSite + 4 * rows) +
                   ghosts * (bytesPerGhost + bytesPerSite) +
                   std::min(atoms, lists.siteWorkspaces) * bytesPerWorkspaceRow * rows;
  }
  if (system.settings.needs.changesElements) {
    const double trials =
        std::min<double>(system.atomCount / TrialMachine::atomsPerTrial, TrialMachine::mostTrials);
    const double visits = 3 * trials / product<double>(grid) * system.neighborsPerAtom();
    backendBytes += atoms * bytesPerEntrant + visits * bytesPerVisit;
    if (system.potential.hasSiteEnergies())
      backendBytes +=
          std::min(atoms, lists.siteWorkspaces / 2) * system.neighborsPerAtom() * bytesPerRoomRow;
  }
  if (system.settings.stress || !system.settings.dump.empty())
    backendBytes += atoms * sizeof(Triangle);
  const ColumnSet columns = stateColumns(system.settings, false);
  for (const ColumnInfo& column : allColumns()) {  // twice, for the sort
    if (columns.has(column.column) && column.section != "atoms")
      backendBytes += atoms * 2 * static_cast<double>(column.recordBytes);
  }
  if (system.loadAtoms || system.settings.minimize || !system.settings.checkpoint.empty())
    hostBytes = atoms * bytesPerSavedAtom;
  if (system.settings.fullCheck || !system.settings.dump.empty())
    hostBytes = withGhosts * bytesPerAuditedAtom;
}

std::uint64_t mostAtomsToRead(const Communicator& ranks) {
  const double each = static_cast<double>(availableHostMemory()) / ranks.node().size();
  return static_cast<std::uint64_t>(
      std::min(mostAtoms, ranks.min(each) / bytesPerSavedAtom * ranks.size()));
}

std::string bytesInWords(double bytes) {
  for (const char* unit : std::array{"kB", "MB", "GB", "TB"}) {
    bytes /= 1000;
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
  }
  return fmt::format("{:.3g} PB", bytes / 1000);
}

void requireWithinLimits(const System& system, const MemoryPlan& plan) {
  if (system.neighborsPerAtom() > 0.8 * PairEngine::mostNeighbors) {
    throw InputError(
        "each atom would have about {:.0f} neighbours within {:.2f} Angstroms, and the limit is "
        "{:.0f}: "
        "the atoms are too dense (-l), or the skin too thick (-S)",
        system.neighborsPerAtom(), system.reach(), 0.8 * PairEngine::mostNeighbors);
  }
  requireThickEnough(system.box, "the box");
  if (system.atomCount > mostAtoms)
    throw InputError("{:.3g} atoms are asked for; the limit is 2^40", system.atomCount);
  if (plan.atoms + plan.ghosts > 0.95 * AtomStore::mostAtoms) {
    throw InputError(
        "each rank would hold {:.3g} atoms and ghosts, and the limit is 2^31: use more ranks",
        plan.atoms + plan.ghosts);
  }
}

}  // namespace comd
