#pragma once

#include <span>

#include "plan/tables.hpp"

// The main sum of a weighted product, over some variants, for a device that multiplies matrices.
namespace bedgram {

// For an additive model. In each of the `matrices` it adds at most its share of `error`.
PlannedSum plan_int8_terms(const Model& model, Range variants, std::span<const MatrixPlan> matrices,
                           double error, Team& team);

PlannedSum plan_real_terms(const Model& model, Range variants);

}  // namespace bedgram
