#include "model/conventions.hpp"

#include <array>
#include <cmath>

#include "util/strings.hpp"

namespace bedgram {
namespace {

constexpr std::array kConventions{
    Conventions{.name = "bedgram"},
    Conventions{.name = "plink2",
                .missing = MissingRule::pairwise,
                .chromosomes = ChromosomeRule::human_codes,
                .founder_frequencies = true,
                .constant_variants_count = true,
                .drops_negative_positions = true,
                .lists_pairs_by_king_alone = true,
                .unshared_entry = std::numeric_limits<double>::quiet_NaN()},
    Conventions{.name = "gcta",
                .missing = MissingRule::pairwise,
                .chromosomes = ChromosomeRule::autosomes_only,
                .drops_unlisted_frequencies = true},
    Conventions{.name = "gemma",
                .method = "centered",
                .missing = MissingRule::mean,
                .chromosomes = ChromosomeRule::all,
                .min_maf = 0.01,
                .max_missing_rate = 0.05,
                .filters_on_phenotyped = true,
                .observed_variance = true},
};

constexpr std::array<Named<MissingRule>, 2> kMissingRules{
    {{"pairwise", MissingRule::pairwise}, {"mean", MissingRule::mean}}};

struct Accuracy {
  std::string_view name;
  Precision value;
  double promised;
  double planned;
};

constexpr std::array kAccuracies{
    Accuracy{"single", Precision::single, 1e-6, 0.92e-6},
    Accuracy{"double", Precision::full, 1e-10, 0.8e-10},
};

void require(bool holds, const std::string& message) {
  if (!holds) throw Error(Fault::usage, message);
}

void require_between(double value, double highest, const std::string& what) {
  require(value >= 0 && value <= highest, what + " must be from 0 to " + short_number(highest) +
                                              ", not " + short_number(value) + ".");
}

void validate(const GrmOptions& options, const Rules& rules) {
  require_between(rules.min_maf, 0.5, "The lowest minor allele frequency");
  require_between(options.max_maf, 0.5, "The highest minor allele frequency");
  require_between(rules.max_missing_rate, 1, "The highest missing rate");
  validate_blend(options.blend);
  require(options.autosomes.value_or(1) >= 1, "The number of autosomes must be at least 1.");
  require(std::isfinite(options.cutoff.value_or(0)), "The cutoff must be a number.");
  require(!options.loco || options.against == nullptr,
          "LOCO matrices cannot be computed against a reference.");
  require(options.blend == 0 || (options.against == nullptr && !options.cutoff),
          "Only a dense, symmetric matrix can be blended.");
  if (rules.estimator->counting == nullptr) return;
  const std::string method = "The method " + std::string(rules.method);
  require(options.missing != MissingRule::mean,
          method +
              " counts the variants that are called in both samples, so missing must be "
              "pairwise.");
  require(!options.weights.given(), method + " counts variants, and takes no weights.");
}

}  // namespace

const Conventions& find_conventions(std::string_view like) {
  return find_named(kConventions, like, "like");
}

Rules::Rules(const GrmOptions& options)
    : Conventions(find_conventions(options.like)),
      estimator(&find_estimator(options.method ? *options.method : method)) {
  method = estimator->name;
  missing = options.missing.value_or(missing.value_or(estimator->missing));
  founder_frequencies = founder_frequencies && !options.nonfounders;
  min_maf = options.min_maf.value_or(min_maf);
  max_missing_rate = options.max_missing_rate.value_or(max_missing_rate);
  if (estimator->counting != nullptr) {
    // It divides by no frequency, so a variant with one allele counts like any other.
    constant_variants_count = true;
    missing = MissingRule::pairwise;
  } else if (estimator->product->values != nullptr) {
    observed_variance = false;
  }
  validate(options, *this);
}

void validate_blend(double blend) {
  require_between(blend, 0.5, "blend is the share of the identity matrix, such as 0.05, and");
}

MissingRule parse_missing_rule(std::string_view name) {
  return find_named(kMissingRules, name, "missing").value;
}

Precision parse_precision(std::string_view name) {
  return find_named(kAccuracies, name, "precision").value;
}

std::string_view name_of(MissingRule rule) { return find_value(kMissingRules, rule).name; }

std::string_view name_of(Precision precision) { return find_value(kAccuracies, precision).name; }

std::string like_names() { return names_in(std::span(kConventions).subspan(1)); }

double planned_error(Precision precision) { return find_value(kAccuracies, precision).planned; }

double promised_error(Precision precision) { return find_value(kAccuracies, precision).promised; }

}  // namespace bedgram
