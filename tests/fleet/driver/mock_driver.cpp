// Stands in for libcuda and NVML. Card k has a UUID that ends in k. MOCK_MIG makes all of them
// parts of one card. With each reading a card grows warmer and slower, and has taken 2.5 J more.
// MOCK_VISIBLE=23 shows a process the cards 2 and 3 as its first and second.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

constexpr int notSupported = 3, notFound = 6;
int wholeCard, part;  // their addresses are the handles
unsigned readings = 0;
unsigned long long millijoules = 1'000'000;

bool isMig() { return std::getenv("MOCK_MIG") != nullptr; }

template <class Number>
int answer(const void* card, Number* to, Number value) {
  *to = value;
  return card == &wholeCard ? 0 : notSupported;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return 0; }
int cuDriverGetVersion(int* version) { return answer(&wholeCard, version, 12080); }

int cuDeviceGet(int* card, int ordinal) {
  const char* visible = std::getenv("MOCK_VISIBLE");
  return answer(&wholeCard, card, visible != nullptr ? visible[ordinal] - '0' : ordinal);
}

int cuDeviceGetUuid_v2(unsigned char* uuid, int card) {
  for (int k = 0; k < 15; ++k) uuid[k] = 0xf0 + k;
  uuid[15] = card;
  return 0;
}

int cuDeviceGetName(char* name, int length, int /*card*/) {
  std::snprintf(name, length, "Mock A100%s", isMig() ? " MIG 1g.5gb" : "");
  return 0;
}

int nvmlInit_v2() { return std::getenv("MOCK_NO_NVML") != nullptr ? notSupported : 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** card) {
  *card = isMig() ? &part : &wholeCard;
  const std::string start = isMig() ? "MIG-f0f1f2f3-f4f5-" : "GPU-f0f1f2f3-f4f5-";
  return std::strlen(uuid) == 40 && std::string(uuid).starts_with(start) ? 0 : notFound;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void* instance, void** card) {
  *card = &wholeCard;
  return instance == &part ? 0 : notSupported;
}

int nvmlDeviceGetTotalEnergyConsumption(void* card, unsigned long long* energy) {
  return answer(card, energy, millijoules += 2500);
}

int nvmlDeviceGetTemperature(void* card, int sensor, unsigned* celsius) {
  return sensor == 0 ? answer(card, celsius, 40 + ++readings) : notSupported;
}

int nvmlDeviceGetClockInfo(void* card, int clock, unsigned* megahertz) {
  return answer(card, megahertz, clock == 1 ? 1980 - readings : clock == 2 ? 2619 : 0);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* card, unsigned long long* reasons) {
  return answer(card, reasons, readings > 3 ? 0x44ULL : 0x1ULL);
}
}
