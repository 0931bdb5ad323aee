// A MEAM potential as its two files define it. The comments give the files' own words.
#pragma once

#include <string>
#include <vector>

#include "physics/eam.hpp"
#include "physics/element.hpp"
#include "physics/meam_embedding.hpp"

namespace comd {

struct MeamData {
  struct Entry {
    Element element;
    double charge = 0;             // ielement, for the core
    std::array<double, 4> beta{};  // b0 to b3
    ByOrder t{};                   // with any augmentation of t1
    double density = 1;            // rozero, or rho0
    double strength = 0;           // asub
    int form = 0;                  // ibar
  };

  /// Of the crystal or molecule whose energy defines a pair's φ.
  struct Reference {
    std::string structure = "fcc";  // lattce
    double energy = 0;              // Ec, in eV
    double heat = 0;                // delta: of formation, in eV, if there is no Ec
    double distance = 0;            // re, in Å
    double stiffness = 0;           // alpha
    double attraction = 0, repulsion = 0;
    double angle = 180;               // theta, in degrees
    bool hasSecondNeighbors = false;  // nn2
    bool hasCore = true;              // zbl

    bool operator==(const Reference&) const = default;
  };

  struct Limits {
    double least = 2, most = 2.8;  // Cmin and Cmax

    /// 1/(Cmax − Cmin). Limits in the wrong order make a step at Cmax.
    double inverseWidth() const { return 1 / std::max(most - least, 1e-12); }
    double start() const { return std::min(least, most); }
    bool operator==(const Limits&) const = default;
  };

  std::vector<Entry> entries;
  std::vector<Reference> references;  // by pairIndex
  std::vector<Limits> limits;         // by pairIndex, and then by the third atom
  double cutoff = 4, fade = 0.1;      // rc and delr, in Å
  double sharpness = 99;              // gsmooth_factor
  Averaging averaging = Averaging::byDensity;
  int roseForm = 0;                // erose_form
  bool mixesReference = false;     // mixture_ref_t
  bool isLinearBelowZero = false;  // emb_lin_neg
  bool hasPlainReference = false;  // bkgd_dyn

  int count() const { return static_cast<int>(entries.size()); }
  const Reference& referenceOf(int a, int b) const { return references[pairIndex(a, b)]; }
  const Limits& limitsOf(int a, int b, int third) const {
    return limits[pairIndex(a, b) * count() + third];
  }
};

}  // namespace comd
