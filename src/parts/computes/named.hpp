// Stands, in a compute that is made from another, for one that has been added under that name.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Named : public PartOf<Named, Part> {
 public:
  static constexpr const char* key = "named";

  std::string of;

  Fields parameters() override { return {{"of", &of}}; }
  Role role() const override { return {.isIsotropic = true}; }
};

}  // namespace comd::computes
