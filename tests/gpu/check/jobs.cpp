// Whole jobs, from the mapped file to the result in host memory.
#include <cmath>

#include "bedgram/related.hpp"
#include "bedgram/text.hpp"
#include "large_cohort.hpp"
#include "meter.hpp"
#include "os/buffer.hpp"
#include "products/checked_multiplier.hpp"

namespace bedgram::test {
namespace {

const GrmOptions kSingle{.precision = Precision::single};

std::string missing_text(double rate) {
  return rate == 0 ? "" : " with " + short_number(100 * rate) + "% missing";
}

Buffer<double> dense_grm(const Scratch& scratch, std::size_t side, Meter& meter) {
  Buffer<double> matrix;
  matrix.reserve(side * side);
  MatrixSink sink({matrix.data()});
  meter.measure_grm(scratch.prefix, kSingle, sink);
  return matrix;
}

void require_agreement(const double* found, const double* expected, std::size_t side) {
  std::vector<double> roots(side);
  for (std::size_t at = 0; at < side; ++at) roots[at] = std::sqrt(expected[at * side + at]);
  Team({}).for_each(side, [&](std::size_t row, std::size_t) {
    for (std::size_t column = 0; column <= row; ++column) {
      const double error = std::abs(found[row * side + column] - expected[row * side + column]);
      if (error <= 1e-6 * std::max(1.0, roots[row] * roots[column])) continue;
      require(false, "int8 and float64 differ by " + short_number(error) + " at " +
                         std::to_string(row) + ", " + std::to_string(column));
    }
  });
}

void time_a_screen(const Scratch& scratch, const std::string& what, const GrmOptions& options,
                   std::span<const Pair> families, std::size_t samples) {
  constexpr double kDenseBytes = 8;  // of an entry and its count, in single precision
  Meter meter(settings_to_check());
  PairSink sink(options.cutoff.value(), SIZE_MAX);
  meter.measure_grm(scratch.prefix, options, sink);
  const double share = static_cast<double>(meter.log().bytes_down) /
                       (kDenseBytes * Area{{0, samples}, {0, samples}}.lower_entries());
  meter.save(what, {{"entries", sink.entries.size()},
                    {"survivors", meter.log().survivors},
                    {"dense tiles", meter.log().dense_tiles},
                    {"bytes down, as a share of a dense job's", share}});
  for (const auto [child, parent] : families) {
    require(
        std::ranges::binary_search(sink.entries, std::pair(child, parent), {}, &SparseEntry::place),
        "A child and its parent are not among the pairs.");
  }
  require(meter.terms() <= 1, "The screen took more than one term a variant.");
  // Of a small matrix, the diagonal and the sums by sample are more than that.
  require(share < 0.01 || samples < 8000, "Too many bytes came back.");
}

// The PCA of 10 components takes about 30 products with 16 columns.
void time_products(const Scratch& scratch, Size size) {
  const Fileset fileset({scratch.prefix});
  const Genotypes genotypes = all_of(fileset);
  Team team({});
  Meter meter(settings_to_check());
  CheckedMultiplier multiplier(genotypes.view(),
                               std::vector<CodeValues>(size.variants, {1.5, 0, 0.5, -0.5}),
                               {gpu_multiplier(meter.settings())}, team);
  constexpr std::size_t kMost = 20;
  const std::size_t stride = std::max(size.samples, size.variants);
  std::vector<double> operand(kMost * stride);
  std::ranges::generate(
      operand, [random = Random(1)]() mutable { return std::normal_distribution()(random); });
  std::vector<double> between(kMost * size.variants);
  std::vector<double> result(kMost * stride);
  const auto quiet = [](double) {};
  const auto time = [&](const std::string& what, const std::function<void()>& work) {
    meter.measure(work);
    meter.save(what);
  };

  for (const auto& [what, columns] :
       {std::pair("the first Z v", 1U), {"Z v", 1}, {"Z V, 20 columns", 20}}) {
    const Columns<const double> input{operand.data(), columns, stride};
    time(what, [&] { multiplier.times(input, {result.data(), input.count, stride}, quiet); });
  }
  require(!meter.settings().keep_codes ||
              meter.log().bytes_up == kMost * size.variants * sizeof(double),
          "A later product uploaded more than its operand.");
  time("transposed Z u", [&] {
    multiplier.transposed_times({operand.data(), 1, stride}, {0, size.variants},
                                {result.data(), 1, stride}, quiet);
  });
  time("the 30 products of a PCA", [&] {
    for (int product = 0; product < 30; ++product) {
      multiplier.gram_times({operand.data(), 16, stride}, 1, {between.data(), 16, size.variants},
                            {result.data(), 16, stride}, quiet);
    }
  });
}

}  // namespace

// Every tile has the same terms, so the first rows tell them.
void count_terms(Size size) {
  const Scratch scratch;
  for (const double rate : {0.0, 0.01}) {
    write_large_cohort(scratch, size, rate);
    const Fileset fileset({scratch.prefix});
    const Genotypes genotypes = all_of(fileset);
    const auto terms_of = [&](const GrmOptions& options) {
      Meter meter(settings_to_check());
      const BackendChoice backends{{gpu_backend(meter.settings())}};
      GrmJob job(genotypes, options, {}, {.backends = &backends});
      NoSink sink;
      const Range rows{0, kBlockAlignment};
      job.run(sink, rows);
      return static_cast<double>(meter.log().int8_multiply_adds) /
             Area{rows, rows}.lower_entries() / static_cast<double>(job.variants().size());
    };
    const double single = terms_of(kSingle);
    const double full = terms_of({});
    const double screen = terms_of({.cutoff = 0.05});
    const double king = terms_of({.method = "king", .cutoff = 0.0442});
    record("terms a variant" + missing_text(rate),
           {{"single", single}, {"double", full}, {"screen", screen}, {"screen of KING", king}});
    require(screen <= 1 && king <= 1, "A screen took more than one term a variant.");
    // Fewer variants have fewer scales.
    require((single <= 1.5 && full <= 2.5) || size.variants < 500000,
            "A dense GRM took too many terms.");
  }
}

void time_dense_grms(Size size, bool against_float64) {
  const Scratch scratch;
  for (const double rate : {0.0, 0.01}) {
    write_large_cohort(scratch, size, rate);
    GpuSettings settings = settings_to_check();
    Meter int8(settings);
    const Buffer<double> matrix = dense_grm(scratch, size.samples, int8);
    int8.save("a dense GRM" + missing_text(rate));
    require(int8.terms() > 0, "int8 products did not run.");
    if (!against_float64) continue;

    settings.float64 = true;
    Meter float64(settings);
    require_agreement(matrix.data(), dense_grm(scratch, size.samples, float64).data(),
                      size.samples);
    float64.save("a dense GRM in float64" + missing_text(rate),
                 {{"times as long as in int8", float64.seconds() / int8.seconds()}});
  }
}

void time_a_biobank(Size size) {
  const Scratch scratch;
  const std::vector<Pair> families = write_large_cohort(scratch, size, 0.005);
  time_products(scratch, size);
  time_a_screen(scratch, "a sparse GRM", {.precision = Precision::single, .cutoff = 0.05}, families,
                size.samples);
  time_a_screen(scratch, "the screen of KING", {.method = "king", .cutoff = 0.0442}, families,
                size.samples);

  // With the usual settings and every card, as a user gets it.
  Meter meter({});
  std::size_t pairs = 0;
  meter.measure([&] {
    const Fileset fileset({scratch.prefix});
    pairs = find_relatives(all_of(fileset), {}, {.device = Device::cuda}).pairs.size();
  });
  record("related pairs", {{"seconds", meter.seconds()}, {"pairs", pairs}});
  require(pairs >= families.size(), "Some related pairs are lost.");
}

}  // namespace bedgram::test
