#pragma once

#include <functional>

#include "plan/matrices.hpp"

namespace bedgram {

struct PlannedSum {
  Program program;
  Offsets offsets;
  bool has_remainders = false;
};

struct Rounding {
  double step;
  double coarsest = step;  // the largest multiple of it that a very large table may be rounded to
};

// What a variant of the model adds to a sum. Any thread may call it, while the program lives.
using TableOf = std::function<PairTable<double>(const VariantModel& variant)>;

// The sum of these tables over some variants, as runs. What depends on one sample alone goes into
// the offsets, which leaves zeros for the base code. The rest is rounded to multiples of a step.
PlannedSum plan_tables(const Model& model, Range variants, const TableOf& table_of,
                       Rounding rounding, Team& team);

// A program of runs at some pairs, with the bits that the CPU's kernels give.
std::vector<double> sum_runs_at(const View& view, const Program& program,
                                std::span<const Pair> pairs, Team& team);

}  // namespace bedgram
