// Any bytes must give an InputError or a sound result. From the project's root, as one command:
//
//   clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
//     -Isrc -Itests -DCOMD_POTS_DIR="\"$PWD/pots\"" tests/fuzz/readers_fuzz.cpp
//     src/io/{text_scanner,potential_file,builtin_potentials}.cpp
//     src/io/{structure_file,xyz_reader,lammps_data_reader}.cpp -lfmt -o readers_fuzz
//
// Then run `./readers_fuzz -max_total_time=60 FOLDER`, with a few small files in the folder.
#include <cstdlib>
#include <sstream>

#include "formats/potential_file.hpp"
#include "formats/structure_file.hpp"
#include "support/errors.hpp"
#include "unit/reader_promises.hpp"

namespace {

template <class Reader>
void requireSoundOrRefused(Reader read) {
  try {
    if (!comd::isSound(read())) std::abort();
  } catch (const comd::InputError&) {
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string text(bytes, bytes + size);
  std::istringstream stream(text);
  requireSoundOrRefused([&] { return comd::parseEamFile(text, "fuzz"); });
  requireSoundOrRefused([&] { return comd::readWhole(stream, "fuzz"); });
  return 0;
}
