#include "parallel/communicator.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  const comd::MpiRuntime mpi;
  return comd::runProgram({argv, argv + argc});
}
