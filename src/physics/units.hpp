// The program works in Å, fs and eV. The constants are CoMD's (CODATA 2010), so that its digits
// are kept.
#pragma once

namespace comd::units {

inline constexpr double joulesPerEv = 1.602176565e-19;
inline constexpr double kilogramsPerAmu = 1.660538921e-27;
/// One amu in eV·fs²/Å².
inline constexpr double amu = kilogramsPerAmu * 1e10 / joulesPerEv;
inline constexpr double boltzmann = 8.6173324e-5;       // eV/K
inline constexpr double lammpsBoltzmann = 8.617343e-5;  // an older value
inline constexpr double picosecond = 1000;              // fs
inline constexpr double hartree = 27.21138505;          // eV
inline constexpr double bohr = 0.52917721092;           // Å
/// One eV/Å³ in GPa.
inline constexpr double gigapascals = joulesPerEv * 1e21;

}  // namespace comd::units
