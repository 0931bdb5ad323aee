#pragma once

#include <array>

namespace comd {

/// In amu, from hydrogen to curium: IUPAC's standard atomic weights of 2013 (Meija et al., Pure
/// Appl. Chem. 88, 265) as ASE lists them, with a long-lived isotope where there is no stable one.
inline constexpr std::array standardMasses = {
    1.008,   4.003,   6.94,    9.012,   10.81,   12.011,  14.007,  15.999,  18.998,  20.18,
    22.99,   24.305,  26.982,  28.085,  30.974,  32.06,   35.45,   39.948,  39.098,  40.078,
    44.956,  47.867,  50.942,  51.996,  54.938,  55.845,  58.933,  58.693,  63.546,  65.38,
    69.723,  72.63,   74.922,  78.971,  79.904,  83.798,  85.468,  87.62,   88.906,  91.224,
    92.906,  95.95,   97.907,  101.07,  102.906, 106.42,  107.868, 112.414, 114.818, 118.71,
    121.76,  127.6,   126.904, 131.293, 132.905, 137.327, 138.905, 140.116, 140.908, 144.242,
    144.913, 150.36,  151.964, 157.25,  158.925, 162.5,   164.93,  167.259, 168.934, 173.054,
    174.967, 178.49,  180.948, 183.84,  186.207, 190.23,  192.217, 195.084, 196.967, 200.592,
    204.38,  207.2,   208.98,  208.982, 209.987, 222.018, 223.02,  226.025, 227.028, 232.038,
    231.036, 238.029, 237.048, 244.064, 243.061, 247.07};

/// 0 if the table has no such element.
constexpr double standardMassOf(int atomicNumber) {
  const bool known = atomicNumber >= 1 && atomicNumber <= std::ssize(standardMasses);
  return known ? standardMasses[atomicNumber - 1] : 0;
}

}  // namespace comd
