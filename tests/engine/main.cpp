// Runs alone or under mpirun. The root reports, and the other ranks print only their failures.
#include <gtest/gtest.h>

#include <iostream>

#include "cli/process.hpp"
#include "parallel/communicator.hpp"
#include "parallel/node.hpp"

namespace {

/// When nothing ran, so that it is not taken for a pass.
constexpr int skippedStatus = 77;

class FailurePrinter final : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed())
      std::cerr << "rank " << comd::Communicator::world().rank() << ": " << result;
  }
};

}  // namespace

int main(int argc, char** argv) {
  comd::prepareProcess();
  const comd::MpiRuntime mpi;
  const comd::Communicator world = comd::Communicator::world();
  comd::shareOutCores(world.node());
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (!world.isRoot()) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);
  }
  const int status = world.max(RUN_ALL_TESTS());
  const bool allSkipped = tests.skipped_test_count() > 0 && tests.successful_test_count() == 0;
  return status == 0 && allSkipped ? skippedStatus : status;
}
