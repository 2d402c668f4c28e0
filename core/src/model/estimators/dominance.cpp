// Dominance deviations, as in GCTA's --make-grm-d.
#include "model/estimators.hpp"

namespace bedgram {

extern const WeightedProduct kDominance{
    .weight = [](double variance) { return 1 / (variance * variance); },
    .divisor = [](double) { return 1.0; },
    .values =
        [](double p) {
          return std::array{-2 * p * p, 2 * p * (1 - p), -2 * (1 - p) * (1 - p)};
        }};

}  // namespace bedgram
