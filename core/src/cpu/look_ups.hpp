#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cpu/staged_steps.hpp"

// Sums any tables, at a cost that follows the information in the genotypes.
namespace bedgram::cpu {

// Variants whose sum fits one kind of lanes, for every pair.
struct Run {
  Indices variants;
  Totals totals;
  std::function<WholeTable(const Run& run, std::size_t place)> table_at;
};

// For a batch on its own.
Lanes lanes_for(const Batch& batch);

// The whole tables of some variants of each batch, in as few runs as will do.
std::vector<Run> make_runs(const Program& program, std::span<const Indices> of_batch,
                           std::size_t longest);

// Terms of one scale with a = b = 1, in packed lanes. They must outlive the runs.
std::vector<Run> make_runs(std::span<const Term> terms, std::int64_t scale, std::size_t longest);

// The most that a run takes in a square, whose stripes have this height.
std::size_t bytes_of_steps(std::size_t side, std::size_t height, std::size_t variants);

void add_run(const Run& run, const Target& target, Workshop& workshop);

}  // namespace bedgram::cpu
