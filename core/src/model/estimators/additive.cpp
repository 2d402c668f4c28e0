#include "model/estimators.hpp"

namespace bedgram {

extern const WeightedProduct kStandardized{[](double variance) { return 1 / variance; },
                                           [](double) { return 1.0; }};

extern const WeightedProduct kVanRaden{[](double) { return 1.0; },
                                       [](double variance) { return variance; }};

extern const WeightedProduct kCentered{[](double) { return 1.0; }, [](double) { return 1.0; }};

}  // namespace bedgram
