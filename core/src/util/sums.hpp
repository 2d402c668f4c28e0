#pragma once

#include <array>
#include <cstddef>

namespace bedgram {

using Sums = std::array<double, 4>;  // four quantities at once

inline void operator+=(Sums& sums, const Sums& more) {
  for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += more[at];
}

}  // namespace bedgram
