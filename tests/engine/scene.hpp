// What an engine test simulates. Every rank builds the whole scene, from the same seed.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "domain/run_setup.hpp"

namespace comd {

class Scene {
 public:
  /// Å. Random atoms start no closer than this, so that their sums stay in range.
  static constexpr double spacing = 2.05;

  Scene(Potential potential, const Vec3& size, Precision precision = Precision::fp64);

  /// The same on every standard library, unlike std::uniform_real_distribution.
  double uniform(double low, double high);
  Vec3 pointIn(const Region& region);

  /// Adds an atom of a random species and velocity, which all share a flow across the faces.
  void add(const Vec3& position);
  /// Adds `count` atoms at those of the proposed positions that are clear of all others.
  void scatter(std::size_t count, const std::function<Vec3()>& propose);
  void scatter(std::size_t count, const Region& region);
  void scatter(std::size_t count) { scatter(count, Region{{}, box.edges()}); }

  Decomposition domains() const;
  /// This rank's part.
  RunSetup setup() const;

  Potential potential;
  Precision precision;
  Box box;
  std::vector<AtomState> atoms;  // in order of id
  double timeStep = 2;           // fs
  int steps = 8;
  double skin = 0.3;   // Å; thin enough for a few steps to need new lists
  bool slabs = false;  // along x, in place of the best grid of ranks
  bool overlap = true;
  bool selfHaloThroughMpi = false;
  bool stress = false;

 private:
  std::mt19937_64 random_;
};

}  // namespace comd
