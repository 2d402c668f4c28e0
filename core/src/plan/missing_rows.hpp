#pragma once

#include <span>

#include "model/model.hpp"

namespace bedgram {

// Int8 terms treat a missing call as its filled dosage, and these rows put that right, to within
// half a `step` each. They use the weights that the terms use: the exact ones less `residuals`.
MissingRows plan_missing_rows(const Model& model, Range variants, std::span<const double> residuals,
                              double step);

}  // namespace bedgram
