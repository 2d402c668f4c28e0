#pragma once

#include <array>
#include <optional>
#include <vector>

#include "plan/matrices.hpp"

namespace bedgram {

// A program's place in the plan. None stands for a sum that the offsets hold alone.
using ProgramNumber = std::optional<std::size_t>;

// A quick version of the main sum, which shows most pairs to be below a cutoff.
struct Screen {
  ProgramNumber program;
  Offsets offsets;
  std::vector<double> errors;  // a pair's sum is off by at most the sum of its samples'
};

struct Plan {
  std::vector<Program> programs;
  std::vector<std::array<ProgramNumber, 4>> of_segment;  // for each sum of a tally
  std::vector<MatrixPlan> matrices;
  std::optional<Screen> screen;
  bool has_extreme_weights = false;  // that took further runs or a finer step
};

// A plan whose error is proved to be at most `error` * max(1, sqrt(G_ii G_jj)), for every pair with
// the overlap that it is planned for. docs/method.md has the proof. The model must outlive it.
Plan make_plan(const Model& model, std::vector<MatrixPlan> matrices, double error,
               std::optional<double> cutoff, Arithmetic arithmetic, Team& team);

}  // namespace bedgram
