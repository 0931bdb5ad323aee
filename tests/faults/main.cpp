// CoMD with one injected fault:
//
//   comd_faulty FAULT STEP ATOM [CoMD's flags]
//
// saboteur.cpp, setups.cpp and messages.cpp list the faults. With "none" the run is sound.
#include <fmt/core.h>

#include "cli/program.hpp"
#include "saboteur.hpp"

int main(int argc, char** argv) {
  using namespace comd;
  if (argc < 4) {
    fmt::print(stderr, "usage: comd_faulty FAULT STEP ATOM [CoMD's flags]\n");
    return exitStatus::refused;
  }
  const Sabotage sabotage{argv[1], std::stoll(argv[2]), std::stoull(argv[3])};
  std::vector<std::string> arguments{argv + 3, argv + argc};
  arguments[0] = "CoMD";

  const MpiRuntime mpi;
  return runProgram(
      arguments,
      {.changeSetup = [&](RunSetup& setup) { spoilSetup(sabotage, setup); },
       .wrapEngine =
           [&](std::unique_ptr<PairEngine> engine, const System& system, Device& device) {
             return makeSaboteur(sabotage, system, std::move(engine), device);
           }});
}
