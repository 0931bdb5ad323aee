// The values in list.inc that are more than one number or word. All throw InputError.
#pragma once

#include "settings/config.hpp"
#include "settings/value.hpp"

namespace comd {

inline constexpr int mostCells = 1'000'000;
inline constexpr std::int64_t mostSteps = 1'000'000'000'000'000;

Names readElements(const Value& value);
Names readMeamElements(const Value& value);
ByElement readMasses(const Value& value);
Composition readComposition(const Value& value);
double readLatticeConstant(const Value& value);
Int3 readCopies(const Value& value);
Axes readAxes(const Value& value);
std::string readCouple(const Value& value);
DumpColumns readDumpColumns(const Value& value);
Names readDevices(const Value& value);

// These add to what other flags, or other uses of the same one, have given.

Int3 along(int axis, Int3 counts, int count);
Int3 withRanks(int axis, const Config& config, const Value& value);
Freeze withLayer(Freeze freeze, const Value& value);
PairTermList withPairTerms(PairTermList terms, const Value& value);
PairTermList withZbl(PairTermList terms, const Value& value);
Triangle withRates(const std::optional<Triangle>& before, const Value& value);

void setPotentialType(Config& config, const Value& value);
void setGpuAwareMpi(Config& config);
void setCudaMethod(Config& config, const Value& value);

}  // namespace comd
