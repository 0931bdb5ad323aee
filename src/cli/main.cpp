#include "cli/process.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {
  comd::prepareProcess();
  const comd::MpiRuntime mpi;
  return comd::runProgram({argv, argv + argc});
}
