#include "model/chromosome_rules.hpp"

#include <algorithm>

#include "bedgram/text.hpp"
#include "geno/species.hpp"

namespace bedgram {
namespace {

constexpr int kLastPlink2Code = 28;  // 27 and 28 are its PAR1 and PAR2

using Chromosomes = std::vector<Chromosome>;

bool has_human_sex_code(const Chromosome& chromosome) {
  const int code = chromosome.code.value_or(0);
  return code == kHumanX || code == kHumanY || code == kHumanMt;
}

// Empty if 23, 24 and 26 are to be taken for X, Y and MT.
std::string why_codes_count(const Fileset& fileset, const Chromosomes& chromosomes,
                            ChromosomeRule rule, Team& team) {
  const bool assumes_human =
      rule == ChromosomeRule::human_codes && highest_code(chromosomes) <= kLastPlink2Code;
  return assumes_human ? "" : why_not_human(fileset, chromosomes, team);
}

template <typename Counts>
std::vector<bool> judge_each(const Chromosomes& chromosomes, const Counts& counts) {
  std::vector<bool> verdicts;
  for (const Chromosome& chromosome : chromosomes) verdicts.push_back(counts(chromosome));
  return verdicts;
}

}  // namespace

ChromosomeVerdict judge_chromosomes(const Selection& selection, ChromosomeRule rule,
                                    std::optional<int> autosomes, Team& team) {
  const Fileset& fileset = selection.fileset();
  const Chromosomes chromosomes(fileset.chromosomes().begin(), fileset.chromosomes().end());

  if (rule == ChromosomeRule::autosomes_only) {
    const int last = autosomes.value_or(kHumanAutosomes);
    const auto counts = [&](const Chromosome& one) { return one.code >= 1 && one.code <= last; };
    return {judge_each(chromosomes, counts),
            "only 1 to " + std::to_string(last) + " count; `autosomes` sets that number", ""};
  }
  if (autosomes) {
    const auto counts = [&](const Chromosome& one) {
      return !one.is_sex_or_mitochondrial() && one.code <= autosomes;
    };
    return {judge_each(chromosomes, counts),
            "not among the " + std::to_string(*autosomes) + " autosomes", ""};
  }
  if (rule == ChromosomeRule::all) return {std::vector<bool>(chromosomes.size(), true), "", ""};
  if (rule == ChromosomeRule::detect && selection.chromosomes_named()) {
    return {std::vector<bool>(chromosomes.size(), true), "",
            "Every chromosome that was asked for by name counts, as diploid."};
  }

  const bool has_codes = std::ranges::any_of(chromosomes, has_human_sex_code);
  const std::string not_human = has_codes ? why_codes_count(fileset, chromosomes, rule, team) : "";
  const bool human_codes = has_codes && not_human.empty();
  const auto counts = [&](const Chromosome& one) {
    return !one.is_sex_or_mitochondrial() && !(human_codes && has_human_sex_code(one));
  };
  return {judge_each(chromosomes, counts),
          human_codes ? "human X, Y or MT; for another species set `autosomes`" : "X, Y or MT",
          not_human.empty() ? ""
                            : "Every numbered chromosome counts, because " + not_human +
                                  ". To leave out numbered sex chromosomes, set `autosomes`."};
}

}  // namespace bedgram
