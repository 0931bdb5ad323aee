// The values of the flags that name axes.
#pragma once

#include "flags/flag_value.hpp"
#include "flags/options.hpp"

namespace comd {

void setPeriodic(Options& options, const FlagValue& value);
void setCouple(Options& options, const FlagValue& value);
void addStrainRates(Options& options, const FlagValue& value);
void addFrozenLayer(Options& options, const FlagValue& value);

}  // namespace comd
