// Which NVIDIA card a rank has, and what its sensors say. The driver's libraries are loaded when
// they are first asked, so the program builds and starts without them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace comd {

/// Of a CUDA device, as nvidia-smi writes it: "GPU-..." for a card, and "MIG-..." for a part of
/// one.
std::string cardUuid(int device);
/// The newest CUDA that the driver runs, such as "13.0". Empty without a driver.
std::string cudaDriverVersion();

/// Gives the calling thread back the CUDA context that it had, or none, so that a host program
/// with GPU work of its own stays on its card.
class ContextKeeper {
 public:
  ContextKeeper();
  ~ContextKeeper();
  ContextKeeper(const ContextKeeper&) = delete;
  ContextKeeper& operator=(const ContextKeeper&) = delete;

 private:
  void* context_ = nullptr;
};

/// Each is empty where NVML is missing, or does not tell.
struct CardReading {
  std::optional<double> celsius, coreMegahertz, memoryMegahertz;
  std::vector<std::string> throttles;  // why the clocks are held down
};
CardReading readCard(const std::string& uuid);

/// Counts the energy that a whole card takes. A MIG instance has no count of its own.
class EnergyMeter {
 public:
  explicit EnergyMeter(std::string uuid);
  /// Since it was made.
  std::optional<double> joules() const;

 private:
  std::string uuid_;
  std::optional<double> start_;  // mJ
};

}  // namespace comd
