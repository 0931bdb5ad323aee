#include "parallel/card.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace comd {
namespace {

/// Returns whether the function is there and succeeds, which both libraries say with 0.
template <class... Arguments>
bool call(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

void* driver() {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library;
}

/// Null unless something else has loaded it.
void* driverInUse() {
  static std::atomic<void*> library = nullptr;
  if (library == nullptr) library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return library;
}

void* nvml() {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  static const bool started = call(library, "nvmlInit_v2");
  return started ? library : nullptr;
}

void* handleOf(const std::string& uuid) {
  void* card = nullptr;
  const bool found =
      !uuid.empty() && call(nvml(), "nvmlDeviceGetHandleByUUID", uuid.c_str(), &card);
  return found ? card : nullptr;
}

template <class Number, class... Arguments>
std::optional<double> ask(void* card, const char* name, Arguments... arguments) {
  Number answer = 0;
  if (card == nullptr || !call(nvml(), name, card, arguments..., &answer)) return {};
  return static_cast<double>(answer);
}

std::optional<double> millijoulesOf(const std::string& uuid) {
  if (uuid.starts_with("MIG-")) return {};
  return ask<unsigned long long>(handleOf(uuid), "nvmlDeviceGetTotalEnergyConsumption");
}

// From nvml.h. That a card is idle is no reason worth giving.
constexpr int dieSensor = 0, coreClock = 1, memoryClock = 2;
constexpr std::array<std::pair<unsigned, const char*>, 10> throttleNames{
    {{0x2, "application clocks"},
     {0x4, "power cap"},
     {0x8, "hardware slowdown"},
     {0x10, "sync boost"},
     {0x20, "software thermal slowdown"},
     {0x40, "hardware thermal slowdown"},
     {0x80, "power brake"},
     {0x100, "display clocks"},
     {0x200, "board limit"},
     {0x400, "reliability"}}};

}  // namespace

std::string cardUuid(int device) {
  int card = 0;
  std::array<std::uint8_t, 16> uuid{};
  std::array<char, 256> name{};
  // Only the second version tells MIG instances apart.
  if (!call(driver(), "cuInit", 0U) || !call(driver(), "cuDeviceGet", &card, device) ||
      !call(driver(), "cuDeviceGetUuid_v2", uuid.data(), card) ||
      !call(driver(), "cuDeviceGetName", name.data(), static_cast<int>(name.size()), card)) {
    throw std::runtime_error(fmt::format("the NVIDIA driver does not identify GPU {}", device));
  }
  const bool isPart = std::string_view(name.data()).find(" MIG ") != std::string_view::npos;
  std::string text = isPart ? "MIG" : "GPU";
  for (std::size_t k = 0; k < uuid.size(); ++k) {
    if (k == 0 || k == 4 || k == 6 || k == 8 || k == 10) text += '-';
    text += fmt::format("{:02x}", uuid[k]);
  }
  return text;
}

std::string cudaDriverVersion() {
  int version = 0;
  if (!call(driver(), "cuDriverGetVersion", &version)) return {};
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

ContextKeeper::ContextKeeper() { call(driverInUse(), "cuCtxGetCurrent", &context_); }

ContextKeeper::~ContextKeeper() { call(driverInUse(), "cuCtxSetCurrent", context_); }

CardReading readCard(const std::string& uuid) {
  void* card = handleOf(uuid);
  if (void* whole = nullptr;
      card != nullptr && uuid.starts_with("MIG-") &&
      call(nvml(), "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", card, &whole))
    card = whole;
  CardReading reading{ask<unsigned>(card, "nvmlDeviceGetTemperature", dieSensor),
                      ask<unsigned>(card, "nvmlDeviceGetClockInfo", coreClock),
                      ask<unsigned>(card, "nvmlDeviceGetClockInfo", memoryClock)};
  const auto reasons = static_cast<std::uint64_t>(
      ask<unsigned long long>(card, "nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0));
  for (const auto& [bit, name] : throttleNames) {
    if ((reasons & bit) != 0) reading.throttles.emplace_back(name);
  }
  return reading;
}

EnergyMeter::EnergyMeter(std::string uuid) : uuid_(std::move(uuid)), start_(millijoulesOf(uuid_)) {}

std::optional<double> EnergyMeter::joules() const {
  const std::optional<double> now = millijoulesOf(uuid_);
  if (!start_ || !now) return {};
  return (*now - *start_) / 1000;
}

}  // namespace comd
