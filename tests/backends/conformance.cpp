// Seeded property tests of whole jobs, against the naive oracle.
#include "backends/conformance.hpp"

#include <cmath>
#include <stdexcept>

#include "bedgram/text.hpp"
#include "support/jobs.hpp"

namespace bedgram::test {
namespace {

// The first variant always varies, so that there is something to compute.
Calls cohort(std::size_t samples, std::size_t variants, double maf, double missing_rate,
             Random& random) {
  Calls genotypes = random_genotypes(samples, variants, maf, missing_rate, random);
  genotypes[0][0] = 1;
  return genotypes;
}

void check(const BackendCase& backend, const Calls& genotypes, const char* method = "standardized",
           MissingRule missing = MissingRule::pairwise) {
  Scratch().require_oracle_agrees(genotypes, method, missing, backend.make);
}

void odd_sizes(const BackendCase& backend) {
  Random random(1);
  for (const std::size_t samples : {1, 2, 3, 5, 15, 17, 31, 33, 63, 64, 65, 129}) {
    const std::size_t variants = 1 + random() % 70;
    check(backend, cohort(samples, variants, 0.05, samples % 3 == 0 ? 0 : 0.1, random));
  }
}

void every_method_rule_and_missing_rate(const BackendCase& backend) {
  Random random(2);
  for (const double rate : {0.0, 0.01, 0.1, 0.3, 0.6}) {
    for (const char* method : {"standardized", "vanraden", "centered", "dominance"}) {
      for (const MissingRule missing : {MissingRule::pairwise, MissingRule::mean}) {
        const std::size_t samples = 20 + random() % 30;
        const std::size_t variants = 100 + random() % 300;
        check(backend, cohort(samples, variants, 0.01, rate, random), method, missing);
      }
    }
  }
}

void rare_variants_over_several_tiles(const BackendCase& backend) {
  Random random(3);
  check(backend, cohort(301, 403, 0.001, 0.01, random));
}

void many_variants(const BackendCase& backend) {
  Random random(4);
  const Calls well_called = cohort(21, 17000, 0.1, 0.12, random);
  check(backend, joined(well_called, cohort(21, 2500, 0.1, 0.6, random)));
}

// Enough distinct weights for terms with factors, in one round and in several.
void many_distinct_weights(const BackendCase& backend) {
  Random random(15);
  const Calls genotypes = cohort(37, 2600, 0.1, 0.03, random);
  oracle::Given given;
  for (std::size_t at = 0; at < genotypes.size(); ++at) {
    given.frequencies.push_back(std::uniform_real_distribution(0.05, 0.95)(random));
  }
  Scratch().require_oracle_agrees(genotypes, "standardized", MissingRule::pairwise, backend.make,
                                  given);
}

// Half the samples have a twentieth of the variants: some at the start, and every third of the
// rest.
void a_small_chip(const BackendCase& backend) {
  Random random(16);
  Calls genotypes = cohort(150, 400, 0.05, 0.01, random);
  oracle::Given given;
  for (std::size_t at = 0; at < genotypes.size(); ++at) {
    for (std::size_t sample = 0; at % 20 != 0 && sample < 150; sample += sample < 50 ? 1 : 3) {
      genotypes[at][sample] = kNa;
    }
    given.weights.push_back(std::exp(std::normal_distribution(0.0, 3.0)(random)));
  }
  check(backend, genotypes);
  Scratch().require_oracle_agrees(genotypes, "dominance", MissingRule::pairwise, backend.make,
                                  given);
}

// Thousands of missing calls in one sample, each with a table of the largest size, overflow an
// int32 unless they are added in runs.
void one_sample_misses_most_calls(const BackendCase& backend) {
  Random random(5);
  Calls genotypes(3000, cohort(70, 1, 0.25, 0, random)[0]);
  for (std::size_t variant = 500; variant < genotypes.size(); ++variant)
    genotypes[variant][66] = kNa;
  check(backend, genotypes);
}

void selected_samples_in_any_order(const BackendCase& backend) {
  Random random(6);
  Calls genotypes = cohort(200, 300, 0.05, 0.01, random);
  const Scratch scratch;
  scratch.write(genotypes);
  const Fileset fileset({scratch.prefix});
  Indices samples = all_indices(200);
  std::ranges::shuffle(samples, random);
  samples.resize(150);
  Genotypes selection = all_of(fileset);
  selection.pick_samples(samples);
  genotypes = only_samples(genotypes, samples);
  const double error = largest_error(grm_of(selection, {}, {}, backend.choice()).values,
                                     oracle::grm(genotypes, "standardized", true));
  if (error > 1e-10) throw std::runtime_error("The error is " + std::to_string(error));
}

void require_near(const Result& result, const oracle::Grm& exact) {
  const double error = largest_error(result.values, exact);
  if (error > 1e-10 || result.counts != exact.counts) {
    throw std::runtime_error("The error is " + short_number(error) + ", or a count is wrong.\n" +
                             result.summary());
  }
}

void king_and_ibs(const BackendCase& backend) {
  Random random(8);
  for (const double rate : {0.0, 0.02, 0.7}) {
    for (const char* method : {"king", "ibs"})
      check(backend, cohort(70, 40 + random() % 200, 0.02, rate, random), method);
  }
}

void given_frequencies_and_weights(const BackendCase& backend) {
  Random random(9);
  for (const char* method : {"standardized", "vanraden", "dominance"}) {
    const Calls genotypes = cohort(40, 200, 0.02, 0.1, random);
    oracle::Given given;
    for (std::size_t at = 0; at < genotypes.size(); ++at) {
      given.frequencies.push_back(std::uniform_real_distribution(0.001, 0.999)(random));
      given.weights.push_back(at % 9 == 0 ? 0
                                          : std::exp(std::normal_distribution(0.0, 3.0)(random)));
    }
    for (const MissingRule missing : {MissingRule::pairwise, MissingRule::mean}) {
      Scratch().require_oracle_agrees(genotypes, method, missing, backend.make, given);
    }
  }
}

// One chromosome has nearly all the variants, and another is spelt in two ways.
void leave_one_chromosome_out(const BackendCase& backend) {
  Random random(10);
  Texts chromosomes(40, "7");
  chromosomes.insert(chromosomes.begin(), {"chr2", "scaffold", "2"});
  const Scratch scratch;
  for (const auto& [method, rate] :
       {std::pair("standardized", 0.3), {"vanraden", 0.0}, {"king", 0.05}}) {
    const Calls genotypes = cohort(67, 300, 0.1, rate, random);
    scratch.write(genotypes, chromosomes);
    const Fileset fileset({scratch.prefix});
    const std::vector<Result> results =
        grms_of(all_of(fileset), {.method = method, .loco = true}, {}, backend.choice());
    if (results.size() != 3) throw std::runtime_error("There are not three matrices");
    for (const Result& result : results) {
      Calls rest;
      for (std::size_t at = 0; at < genotypes.size(); ++at) {
        const std::string& own = chromosomes[at % chromosomes.size()];
        if ((own == "2" ? "chr2" : own) != result.left_out) rest.push_back(genotypes[at]);
      }
      require_near(result, oracle::grm(rest, method, true));
    }
  }
}

// Frequencies that the calls belie, and weights that dwarf the rest, on one chromosome or on two.
void extreme_frequencies_and_weights(const BackendCase& backend) {
  Random random(14);
  const Scratch scratch;
  for (const auto& [method, frequency, weight] : {std::tuple("dominance", 1e-5, 1.0),
                                                  {"standardized", 2e-9, 1.0},
                                                  {"standardized", 0.2, 1e11}}) {
    Calls genotypes = cohort(12, 30, 0.2, 0.15, random);
    oracle::Given given{std::vector(30, 0.3), std::vector(30, 1.0)};
    given.frequencies[0] = given.frequencies[4] = frequency;
    given.weights[0] = weight;
    genotypes[0] = {kNa, 2, 2, 1, 0, 0, 1, 0, 0, 0, kNa, 0};
    genotypes[4] = {0, 0, 0, 0, 2, 2, 1, kNa, 0, 0, 0, 0};
    scratch.write(genotypes, {"1", "2", "3"});
    const Fileset fileset({scratch.prefix});
    GrmOptions options{
        .method = method, .frequencies = {given.frequencies}, .weights = {given.weights}};
    require_near(grm_of(all_of(fileset), options, {}, backend.choice()),
                 oracle::grm(genotypes, method, true, given));
    options.loco = true;
    const std::vector<Result> results = grms_of(all_of(fileset), options, {}, backend.choice());
    for (std::size_t left_out = 0; left_out < 3; ++left_out) {
      oracle::Given rest = given;
      for (std::size_t at = left_out; at < genotypes.size(); at += 3) rest.weights[at] = 0;
      require_near(results.at(left_out), oracle::grm(genotypes, method, true, rest));
    }
  }
}

// The two cohorts are different samples of one file, of sizes that no block is aligned with.
void against_a_reference(const BackendCase& backend) {
  constexpr std::size_t kOld = 70;
  constexpr std::size_t kAll = 141;
  Random random(11);
  const Calls genotypes = cohort(kAll, 150, 0.05, 0.05, random);
  const Scratch scratch;
  scratch.write(genotypes);
  const Fileset fileset({scratch.prefix});
  const Indices all = all_indices(kAll);
  Genotypes old = all_of(fileset);
  Genotypes others = all_of(fileset);
  old.pick_samples(Indices(all.begin(), all.begin() + kOld));
  others.pick_samples(Indices(all.begin() + kOld, all.end()));
  oracle::Given given;
  for (const auto& calls : only_samples(genotypes, old.samples())) {
    given.frequencies.push_back(static_cast<double>(oracle::frequency(calls)));
  }

  for (const char* method : {"standardized", "king"}) {
    const Result block = grm_of(others, {.method = method, .against = &old}, {}, backend.choice());
    const oracle::Grm exact = oracle::grm(genotypes, method, true, given);
    Result whole{kAll, {exact.values.begin(), exact.values.end()}, exact.counts};
    for (std::size_t at = 0; at < block.values.size(); ++at) {
      const std::size_t row = kOld + at % block.side;
      whole.values[row * kAll + at / block.side] = block.values[at];
      whole.counts[row * kAll + at / block.side] = block.counts[at];
      whole.values[row * kAll + row] = block.diagonal[row - kOld];
    }
    require_near(whole, exact);
  }
}

void sparse_entries_are_the_dense_ones(const BackendCase& backend) {
  Random random(17);
  const Scratch scratch;
  for (const double rate : {0.0, 0.02}) {
    Calls genotypes = with_relatives(cohort(140, 900, 0.02, rate, random), 20, random);
    for (std::size_t at = 0; rate > 0 && at < genotypes.size(); ++at) {
      if (at % 8 != 0) genotypes[at][70] = kNa;
    }
    scratch.write(genotypes);
    for (const GrmOptions& options :
         std::initializer_list<GrmOptions>{{.cutoff = 0.2},
                                           {.precision = Precision::single, .cutoff = 0.2},
                                           {.method = "vanraden", .cutoff = 0.2},
                                           {.method = "dominance", .cutoff = 0.3},
                                           {.method = "king", .cutoff = 0.1},
                                           {.cutoff = 0.01}}) {
      scratch.require_pairs_of_dense(options, {}, backend.choice());
    }
  }
}

// The error is measured against the sum of the terms' magnitudes, as for any dot product.
void require_product(const std::vector<std::vector<double>>& rows, Columns<const double> operand,
                     Columns<double> result) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < operand.count; ++column) {
      long double sum = 0;
      long double size = 0;
      for (std::size_t at = 0; at < rows[row].size(); ++at) {
        const long double term =
            static_cast<long double>(rows[row][at]) * operand.column(column)[at];
        sum += term;
        size += std::abs(term);
      }
      const double found = result.column(column)[row];
      if (std::isfinite(sum) ? std::abs(found - sum) <= 1e-14 * size
                             : found == sum || (std::isnan(sum) && std::isnan(found))) {
        continue;
      }
      throw std::runtime_error("Found " + short_number(found) + " for " +
                               short_number(static_cast<double>(sum)));
    }
  }
}

void check_products(const BackendCase& backend, const Calls& genotypes, std::size_t columns,
                    bool is_wild, Random& random) {
  const auto draw = [&] {
    constexpr std::array kWild{0.0,      1e100,     -1e-100,
                               HUGE_VAL, -HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
    const double usual = std::normal_distribution()(random);
    return is_wild && random() % 150 == 0 ? kWild.at(random() % kWild.size()) : usual;
  };
  const std::size_t samples = genotypes[0].size();
  const Range some{genotypes.size() / 3, genotypes.size()};
  std::vector<CodeValues> values(genotypes.size());
  std::vector<std::vector<double>> by_variant(genotypes.size());
  std::vector<std::vector<double>> by_sample(samples);
  for (std::size_t variant = 0; variant < genotypes.size(); ++variant) {
    std::ranges::generate(values[variant], draw);
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const double value = values[variant][std::array{kMissing, kNoCopy, kOneCopy, kTwoCopies}.at(
          genotypes[variant][sample] + 1)];
      by_variant[variant].push_back(value);
      by_sample[sample].push_back(value);
    }
  }
  const Scratch scratch;
  scratch.write(genotypes);
  const Fileset fileset({scratch.prefix});
  const Genotypes selection = all_of(fileset);
  Team team({.threads = 3});
  const auto multiplier = backend.make_multiplier(selection.view(), values, team);

  const std::size_t stride = std::max(samples, genotypes.size()) + 3;
  std::vector<double> operand(stride * columns);
  std::ranges::generate(operand, draw);
  std::vector<double> result(operand.size(), -99);
  const Columns<const double> input{operand.data(), columns, stride};
  const Columns<double> output{result.data(), columns, stride};
  multiplier->times(input, output, [](double) {});
  require_product(by_sample, input, output);
  multiplier->transposed_times(input, some, output, [](double) {});
  require_product({by_variant.begin() + static_cast<std::ptrdiff_t>(some.begin), by_variant.end()},
                  input, output);
}

void products_with_dense_columns(const BackendCase& backend) {
  Random random(12);
  for (const auto& [samples, variants, columns] : {std::tuple(1, 1, 1),
                                                   {5, 33, 2},
                                                   {67, 130, 3},
                                                   {130, 67, 13},
                                                   {4200, 9, 1},
                                                   {9, 2100, 8},
                                                   {300, 300, 21}}) {
    for (const bool is_wild : {false, true}) {
      check_products(backend, cohort(samples, variants, 0.05, 0.02, random), columns, is_wild,
                     random);
    }
  }
}

void threads_change_no_bit(const BackendCase& backend) {
  Random random(7);
  const Scratch scratch;
  const Calls well_called = cohort(330, 250, 0.01, 0.05, random);
  scratch.write(joined(well_called, cohort(330, 50, 0.01, 0.6, random)));
  const Result plain = scratch.grm({}, {.threads = 1}, backend.choice());
  for (const std::size_t threads : {2, 7, 128}) {
    const Result other = scratch.grm({}, {.threads = threads}, backend.choice());
    if (other.values != plain.values || other.counts != plain.counts) {
      throw std::runtime_error("The bits differ on " + std::to_string(threads) + " threads");
    }
  }
}

}  // namespace

std::vector<ConformanceCase> conformance_cases() {
  return {{"OddSizes", odd_sizes},
          {"EveryMethodRuleAndMissingRate", every_method_rule_and_missing_rate},
          {"RareVariantsOverSeveralTiles", rare_variants_over_several_tiles},
          {"ManyVariants", many_variants},
          {"ManyDistinctWeights", many_distinct_weights},
          {"ASmallChip", a_small_chip},
          {"OneSampleMissesMostCalls", one_sample_misses_most_calls},
          {"SelectedSamplesInAnyOrder", selected_samples_in_any_order},
          {"KingAndIbs", king_and_ibs},
          {"GivenFrequenciesAndWeights", given_frequencies_and_weights},
          {"LeaveOneChromosomeOut", leave_one_chromosome_out},
          {"ExtremeFrequenciesAndWeights", extreme_frequencies_and_weights},
          {"AgainstAReference", against_a_reference},
          {"SparseEntriesAreTheDenseOnes", sparse_entries_are_the_dense_ones},
          {"ProductsWithDenseColumns", products_with_dense_columns},
          {"ThreadsChangeNoBit", threads_change_no_bit}};
}

std::vector<BackendCase> gpu_backends(const std::string& prefix) {
  const GpuSettings tiled{.largest_tile = 128, .depth = 256, .staging_bytes = 2048};
  GpuSettings streamed = tiled;
  streamed.keep_codes = false;
  streamed.sparse_rate = 1;
  GpuSettings cramped = streamed;
  cramped.keep_tile_codes = false;
  cramped.sparse_rate = 0;
  GpuSettings float64 = tiled;
  float64.int8 = false;

  std::vector<BackendCase> cases;
  const auto add = [&](const std::string& name, const GpuSettings& settings) {
    cases.push_back({prefix + name, gpu_backend(settings), gpu_multiplier(settings)});
  };
  add("", {});
  add("_float64", float64);
  for (auto [name, settings] : {std::pair("_tiled", tiled),
                                {"_streamed_lists", streamed},
                                {"_cramped_products", cramped}}) {
    add(name, settings);
    settings.most_devices = 1;
    add(name + std::string("_one_card"), settings);
  }
  return cases;
}

}  // namespace bedgram::test
