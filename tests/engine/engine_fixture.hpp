// Opens each back end in turn, and holds it to a plain run. All ranks run every test together.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <ostream>
#include <string>

#include "engine/any_backend.hpp"
#include "scene.hpp"

namespace comd {

struct BackendChoice {
  std::string name;
  std::string simd;  // empty for CUDA
  int sharedKib = 0;
  std::string halo = "staged";
  std::string lists = "auto";

  friend std::ostream& operator<<(std::ostream& out, const BackendChoice& choice) {
    return out << choice.name;
  }
};

class Engine : public testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override;

  std::unique_ptr<Dynamics> start(const RunSetup& setup);
  /// Demands the bits of a plain run for every atom, at step 0, half way and at the end. Returns
  /// the most list builds on any rank, and the migrations of all.
  Activity expectPlainBits(const Scene& scene);
  /// What the checks say of the scene's first forces.
  Fault faultAtStart(const Scene& scene);

 private:
  std::unique_ptr<AnyBackend> backend_;
  std::unique_ptr<HaloTransport> transport_;
};

}  // namespace comd
