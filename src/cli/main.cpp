#include "cli/process.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {
  comd::guardStandardStreams();
  const comd::MpiRuntime mpi;
  return comd::runProgram({argv, argv + argc});
}
