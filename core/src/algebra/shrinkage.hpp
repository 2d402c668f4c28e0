#pragma once

#include <span>
#include <vector>

#include "algebra/lanczos.hpp"

namespace bedgram {

// Components::shrinkage. The `spectrum` begins with the components' own eigenvalues, and may be
// empty.
std::vector<double> estimate_shrinkage(std::span<const double> eigenvalues, double trace,
                                       std::size_t samples,
                                       std::span<const SpectrumPoint> spectrum);

}  // namespace bedgram
