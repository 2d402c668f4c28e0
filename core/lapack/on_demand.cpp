// OpenBLAS starts a spinning thread for each core as it is loaded, and reserves memory for each. So
// the command line loads LAPACK only for the jobs that use it.
#include <cstdlib>
#include <string>

#include "algebra/lapack.hpp"
#include "bedgram/error.hpp"
#include "util/modules.hpp"

namespace bedgram {
namespace {

const Lapack& load_lapack(std::size_t threads) {
  for (const char* name : {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"}) {
    setenv(name, std::to_string(threads).c_str(), 1);
  }
  const std::optional<std::string> path = find_module("libbedgram-lapack.so");
  if (!path) {
    throw Error(Fault::device,
                "This job needs libbedgram-lapack.so, which is not beside the program. Install "
                "both with cmake --install.");
  }
  return *load_entry<decltype(bedgram_lapack)>(*path, "bedgram_lapack", "LAPACK")();
}

}  // namespace

const Lapack& lapack(std::size_t threads) {
  static const Lapack& loaded = load_lapack(threads);
  return loaded;
}

}  // namespace bedgram
