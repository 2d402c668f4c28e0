// The CUDA back end on the test double. The conformance suite runs on it too.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <regex>

#include "bedgram/products.hpp"
#include "products/checked_multiplier.hpp"
#include "products/session.hpp"
#include "stats/survey.hpp"
#include "support/fixtures.hpp"
#include "support/gpu_double.hpp"

namespace bedgram::test {
namespace {

using cuda_double::Eager;
using cuda_double::Int8;
using testing::Not;

class Gpu : public WithFiles {
 protected:
  Gpu() { use(150, 400, 0.01); }

  void use(std::size_t samples, std::size_t variants, double missing_rate) {
    const Calls genotypes = random_genotypes(samples, variants, 0.05, missing_rate, random);
    write(genotypes);
    exact = oracle::grm(genotypes, "standardized", true);
  }

  [[nodiscard]] Result on(Device device, const Context& context = {}) const {
    const Fileset fileset({prefix});
    const Genotypes selection = all_of(fileset);
    return grm_of(selection, {}, context, choose_backend(device, 1, 1, 16, settings));
  }

  [[nodiscard]] bool is_right(const Result& result) const {
    return largest_error(result.values, exact) <= 1e-10 && result.counts == exact.counts;
  }

  // An explicit GPU fails with the cause, and the automatic choice gives it and uses the CPU.
  void expect_no_gpu(const Texts& cause) const {
    EXPECT_THAT(refusal(Fault::device, [&] { std::ignore = on(Device::cuda); }), mentions(cause));
    const Result result = on(Device::automatic);
    EXPECT_TRUE(is_right(result));
    EXPECT_THAT(result.summary(), mentions({"Ran on CPU", "No GPU was used."}));
    EXPECT_THAT(result.report.summary.back().text, mentions(cause));
  }

  [[nodiscard]] BackendChoice cards() const { return {{gpu_backend(settings)}}; }

  void cancel_a_job() const {
    struct Slow final : GrmSink {
      // So that a report of progress is due.
      void write(const GrmBlock& /*block*/, const ParallelFor& /*parallel_for*/) override {
        usleep(60000);
      }
    } sink;

    const auto stop_once_it_multiplies = [&, before = log.int8_multiply_adds.load()](double) {
      if (log.int8_multiply_adds > before) throw std::logic_error("stop");
    };
    const Fileset fileset({prefix});
    const BackendChoice backends = cards();
    EXPECT_THROW(compute_grm(all_of(fileset), {}, {.on_progress = stop_once_it_multiplies}, sink,
                             {.backends = &backends}),
                 std::logic_error);
  }

  // Only the first sample misses a call, at the second of three variants.
  std::vector<double> sums_of(const Program& program) {
    write(kTWithMissingCall);
    const Fileset fileset({prefix});
    const Indices samples = all_indices(fileset.samples().size());
    const Indices variants = all_indices(3);
    Team team({});
    const std::unique_ptr<Backend> backend =
        gpu_backend({.most_devices = 1, .sparse_rate = 1})(team);
    backend->load(backend->accept({{&fileset, samples, variants}, {&program, 1}}));
    std::vector<double> values(64 * 64);
    backend->submit({{{0, {{{0, samples.size()}, {0, samples.size()}}, values.data(), 64}}}});
    backend->collect([](double) {});
    return values;
  }

  cuda_double::Control& cuda = use_cuda_double();
  GpuLog log;
  GpuSettings settings{
      .smallest_job = 0, .largest_tile = 64, .depth = 128, .staging_bytes = 2048, .log = &log};
  Random random{37};
  oracle::Grm exact;
};

TEST_F(Gpu, IsChosenForLargeJobsOnly) {
  const Result result = on(Device::automatic);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"Ran on 2 GPUs (Test double 0, Test double 1), int8"}));
  EXPECT_THAT(result.summary(), Not(mentions({"No GPU"})));

  cuda.calls = 0;
  EXPECT_THAT(grm().summary(), mentions({"Ran on CPU", "too small"}));
  EXPECT_THAT(on(Device::cpu).summary(), Not(mentions({"GPU"})));
  EXPECT_EQ(cuda.calls, 0);
}

TEST_F(Gpu, IsDeclinedIfTheCpuIsFaster) {
  const cuda_double::Card t4{.capability = 75, .multiprocessors = 40, .float64_slower = 32};
  const auto device_for = [&](std::size_t threads, Device device = Device::automatic) {
    return grm({}, {}, choose_backend(device, 1, 1, threads, settings)).summary();
  };
  cuda.cards = {t4};
  EXPECT_THAT(device_for(16), mentions({"Ran on 1 GPU"}));
  EXPECT_THAT(device_for(128), mentions({"Ran on CPU", "slower than the CPU", "int8"}));
  EXPECT_THAT(device_for(128, Device::cuda), mentions({"Ran on 1 GPU"}));
  cuda.cards = {t4, t4};
  EXPECT_THAT(device_for(128), mentions({"Ran on 2 GPUs"}));
  cuda.int8 = Int8::refused;
  EXPECT_THAT(device_for(16), mentions({"Ran on CPU", "slower than the CPU", "float64"}));
  cuda.cards = {{}};
  EXPECT_THAT(device_for(16), mentions({"Ran on 1 GPU", "float64"}));
}

TEST_F(Gpu, EachCardHasAThreadAndItsShareOfTheTiles) {
  cuda.cards.resize(3);
  use(500, 100, 0);
  EXPECT_TRUE(is_right(on(Device::cuda)));
  std::set<std::thread::id> threads;
  for (int card = 0; card < 3; ++card) {
    EXPECT_GT(4 * cuda.products[card], cuda.int8_products);
    // The calling thread has tried the card out.
    EXPECT_EQ(cuda.multipliers[card].size(), 2);
    threads.merge(cuda.multipliers[card]);
  }
  EXPECT_EQ(threads.size(), 4);
}

// The host is held up at each tile until the card's thread has queued all products of the next.
TEST_F(Gpu, TheNextTileIsQueuedBeforeTheLastIsCollected) {
  use(192, 100, 0);
  const Fileset fileset({prefix});
  const Genotypes genotypes = all_of(fileset);
  constexpr Levels kDosages{0b00'01'00'10};
  const Program program{.groups = {{1, std::vector<Term>(300, {0, 1, 1, kDosages, kDosages})}}};
  Team team({});
  settings.most_devices = 1;
  const std::unique_ptr<Backend> backend = gpu_backend(settings)(team);
  backend->load(backend->accept({genotypes.view(), {&program, 1}}));
  std::vector<double> values(64 * 64);
  const std::vector<Area> tiles{
      {{64, 128}, {0, 64}}, {{128, 192}, {0, 64}}, {{128, 192}, {64, 128}}};
  ASSERT_GE(backend->queue_length(), tiles.size());
  for (const Area& tile : tiles) backend->submit({{{0, {tile, values.data(), 64}}}});

  for (std::size_t queued = 2; queued <= 3; ++queued) {
    const std::size_t wanted = queued * 64 * 64 * 300;
    for (int wait = 0; wait < 60000 && log.int8_multiply_adds < wanted; ++wait) usleep(1000);
    EXPECT_EQ(log.int8_multiply_adds, wanted);
    backend->collect([](double) {});
  }
}

TEST_F(Gpu, AJobWritesATileWhileTheNextTwoAreQueued) {
  struct Waiting final : GrmSink {
    void write(const GrmBlock& /*block*/, const ParallelFor& /*parallel_for*/) override {
      const std::size_t wanted = std::min<std::size_t>(6, ahead.size() + 2);
      for (int wait = 0; wait < 60000 && log->dense_tiles < wanted; ++wait) usleep(1000);
      ahead.push_back(log->dense_tiles);
    }

    GpuLog* log = nullptr;
    std::vector<std::size_t> ahead;
  } sink;

  sink.log = &log;
  settings.most_devices = 1;
  const Fileset fileset({prefix});
  const BackendChoice backends = cards();
  compute_grm(all_of(fileset), {}, {}, sink, {.backends = &backends});
  EXPECT_THAT(sink.ahead, testing::ElementsAre(2, 3, 4, 5, 6, 6));
}

TEST_F(Gpu, TilesCardsMemoryAndStreamOrderChangeNoBit) {
  use(150, 400, 0.04);
  const GpuSettings tiled = settings;
  for (const Precision precision : {Precision::single, Precision::full}) {
    settings = {.most_devices = 1};
    const Result plain = grm({.precision = precision}, {}, cards());
    EXPECT_THAT(plain.summary(), mentions({"1 GPU", "tiles of 192", "kept on the device"}));
    for (const Eager eager : {Eager::none, Eager::uploads, Eager::compute, Eager::downloads}) {
      for (const bool keep_codes : {true, false}) {
        cuda.eager = eager;
        settings = tiled;
        settings.keep_codes = keep_codes;
        settings.keep_tile_codes = eager == Eager::none;
        settings.sparse_rate = eager == Eager::compute ? 0 : 0.03;
        EXPECT_TRUE(grm({.precision = precision}, {}, cards()).values == plain.values);
      }
    }
  }
}

TEST_F(Gpu, ItsSurveysHaveTheBitsOfTheHosts) {
  use(203, 1301, 0.1);
  const Fileset fileset({prefix});
  const Genotypes genotypes = all_of(fileset);
  Team team({});
  const std::unique_ptr<Backend> backend = gpu_backend(settings)(team);
  Surveyor& surveyor = *backend->surveyor();
  surveyor.hold(genotypes.view());
  Indices some = all_indices(1301);
  std::ranges::shuffle(some, random);
  some.resize(1111);
  const View view{&fileset, genotypes.samples(), some};
  ASSERT_TRUE(surveyor.has(view));
  EXPECT_FALSE(surveyor.has(view.only_samples({0, 200})));

  EXPECT_TRUE(std::ranges::equal(surveyor.count_by_variant(view), count_by_variant(view, Context{}),
                                 {}, &Counts::by_code, &Counts::by_code));
  const auto table_of = [](std::size_t variant) {
    Random own(variant);
    SumTable table;
    for (Sums& sums : table)
      std::ranges::generate(sums, [&] { return std::normal_distribution()(own); });
    return table;
  };
  const SampleSums found = surveyor.sum_by_sample(view, 512, table_of);
  const SampleSums expected = Survey(team).sum_by_sample(view, 512, table_of);
  EXPECT_EQ(found.totals, expected.totals);
  EXPECT_EQ(found.largest, expected.largest);
}

TEST_F(Gpu, ASmallCardGetsSmallerTilesAndThenStreams) {
  settings = {.most_devices = 1, .depth = 1024};
  use(500, 40, 0);
  cuda.cards = {{.memory = 2 << 20}};
  Result result = on(Device::cuda);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"tiles of 256"}));

  use(130, 12000, 0);
  cuda.cards = {{.memory = 1 << 20}};
  result = on(Device::cuda);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"streamed"}));
}

// Besides the codes, a variant has 4 bytes in each step, and its tables: 128 bytes for each of the
// two surveys, and some for its terms and its missing calls.
TEST_F(Gpu, MovesTheCodesOnceAndTheEntriesAsFloats) {
  write(random_genotypes(2048, 300, 0.05, 0.01, random));
  cuda.cards = {{.memory = 100 << 20}};
  settings = {.largest_tile = 1024, .staging_bytes = 1 << 16, .log = &log};
  const GrmOptions options{
      .method = "vanraden", .missing = MissingRule::pairwise, .precision = Precision::single};
  EXPECT_THAT(grm(options, {}, cards()).summary(), mentions({"kept on the device"}));
  const std::size_t offsets = 4 * 2048 * sizeof(double);
  EXPECT_LT(log.bytes_up, (2048 / 4 + 420) * 300 + offsets);
  EXPECT_NEAR(static_cast<double>(log.bytes_down) / (1024 * 2049), 4 + 4, 0.2);
  EXPECT_EQ(cuda.bytes_uploaded, log.bytes_up + 192 * 2048);  // with the start-up test's
  EXPECT_EQ(cuda.bytes_downloaded, log.bytes_down + 8);
}

TEST_F(Gpu, StreamedCodesAreUploadedOnceATileWhileItComputes) {
  use(256, 2000, 0.01);
  settings = {.most_devices = 1, .depth = 256, .keep_codes = false, .log = &log};
  EXPECT_THAT(on(Device::cuda).summary(), mentions({"tiles of 256", "streamed"}));
  EXPECT_LT(log.bytes_up, (256 / 4 + 100) * 2000);
  EXPECT_GT(cuda.uploads_beside_compute, 4);
}

// It has several slices on the diagonal, and several lists for each variant.
TEST_F(Gpu, ALargeTile) {
  settings = {.most_devices = 1};
  cuda.cards[0].memory = 700 << 20;
  use(4200, 4, 0.1);
  const Result result = on(Device::cuda);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"tiles of 4,224"}));
}

// Every term is as large as it can be, and there are more of them than an int32 can sum.
TEST_F(Gpu, TheLongestStretchDoesNotOverflow) {
  constexpr std::size_t kTerms = 140000;
  constexpr Levels kTwos{0b10'10'00'10};
  EXPECT_EQ(sums_of({.groups = {{1, std::vector<Term>(kTerms, {0, 63, 63, kTwos, kTwos})}}})[64],
            126.0 * 126 * kTerms);
}

// A step's worth of the lowest digits, times the highest levels.
TEST_F(Gpu, TheLongestListDoesNotOverflow) {
  constexpr std::int64_t kWeight = -128 * (1 + 256 + 65536);
  cuda.cards[0].memory = 100 << 20;
  Program program{.chunks = std::vector<Chunk>(256, {Indices(512, 1), 0, 0, true, true})};
  program.rates_of = [](Index) { return Rates{0, 0.5}; };
  program.table_of = [&](Index) {
    WholeTable table{};
    for (const unsigned code : {kTwoCopies, kNoCopy}) table[code][kMissing] = 3 * kWeight;
    table[kOneCopy][kMissing] = kWeight;
    return table;
  };
  EXPECT_EQ(sums_of(program)[64 * 3], 3.0 * kWeight * 256 * 512);
}

TEST_F(Gpu, MissingCallsTakeNoTermsUnlessTheyAreMany) {
  const auto terms = [&](double rate, const char* method) {
    use(64, 3000, rate);
    log.int8_multiply_adds = 0;
    const Report report = grm({.method = method}, {}, cards()).report;
    return fraction(log.int8_multiply_adds, 64 * 65 / 2 * report.variants_used);
  };
  EXPECT_EQ(terms(0.01, "vanraden"), 1);
  EXPECT_EQ(terms(0.01, "king"), 1);
  EXPECT_NEAR(terms(0.2, "king"), 6, 0.1);
}

TEST_F(Gpu, AScreenTakesOneTermAndBringsBackItsSurvivorsAlone) {
  cuda.cards = {{.memory = 100 << 20}, {.memory = 100 << 20}};
  settings = {.log = &log};
  constexpr std::size_t kSamples = 5000;
  Calls genotypes =
      with_relatives(random_genotypes(kSamples, 700, 0.1, 0.005, random), 100, random);
  write(genotypes);
  const Fileset fileset({prefix});
  const BackendChoice backends = cards();
  for (const GrmOptions& options :
       {GrmOptions{.cutoff = 0.3}, {.method = "king", .cutoff = 0.15}}) {
    PairSink sink(options.cutoff.value(), 1 << 30);
    PairSink on_cpu(options.cutoff.value(), 1 << 30);
    const Genotypes all = all_of(fileset);
    GrmJob job(all, options, {}, {.backends = &backends});
    log.bytes_down = log.int8_multiply_adds = 0;
    job.run(sink, {0, kSamples});
    compute_grm(all, options, {.device = Device::cpu}, on_cpu);
    EXPECT_GT(sink.entries.size(), kSamples + 50);
    EXPECT_TRUE(std::ranges::equal(sink.entries, on_cpu.entries, {}, &SparseEntry::place,
                                   &SparseEntry::place));
    constexpr std::size_t kEntries = kSamples * (kSamples + 1) / 2;
    EXPECT_EQ(log.int8_multiply_adds, kEntries * 700);
    EXPECT_LT(log.bytes_down, kEntries * sizeof(float) / 100);
    EXPECT_EQ(log.dense_tiles, 0);
  }
}

// A screen that fills them must stay within its bound, which the self-check tests for each
// survivor.
TEST_F(Gpu, AScreenLosesNoPairThatEqualsItsCutoff) {
  for (const double rate : {0.005, 0.08}) {
    Calls genotypes = random_genotypes(130, 3000, 0.01, rate, random);
    write(with_relatives(genotypes, 30, random));
    for (const char* method : {"standardized", "vanraden", "king"}) {
      GrmOptions options{.method = method, .precision = Precision::single};
      std::vector<double> values = grm(options, {}, cards()).values;
      std::ranges::sort(values, std::greater{});
      options.cutoff = values[130 + 2 * 15];
      log.dense_tiles = 0;
      require_pairs_of_dense(options, {}, cards());
      EXPECT_EQ(log.dense_tiles, 6) << method << " " << rate;  // of the dense job
    }
  }
}

// Heavy weights must not coarsen the fills of the common variants.
TEST_F(Gpu, RareVariantsAndMissingCallsLeaveAScreenSharp) {
  settings = {.most_devices = 1, .log = &log};
  for (const double rarest : {0.05, 0.002}) {
    Calls genotypes = random_genotypes(400, 12000, rarest, 0.04, random);
    std::ranges::fill(genotypes[7], 0);
    genotypes[7][0] = 1;
    write(genotypes);
    log.survivors = 0;
    std::ignore = grm({.cutoff = 0.07}, {}, cards());
    EXPECT_EQ(log.dense_tiles, 0);
    EXPECT_LT(log.survivors, 400 + 20);
  }
}

TEST_F(Gpu, AHopelessScreenIsSeldomTried) {
  write(random_genotypes(640, 1000, 0.05, 0, random));
  settings.most_devices = 1;
  const GrmOptions options{.method = "vanraden", .cutoff = 0.01};
  const Report report = require_pairs_of_dense(options, {}, cards());
  EXPECT_EQ(log.dense_tiles, 2 * 55);
  EXPECT_LT(fraction(log.int8_multiply_adds, 640 * 641 / 2 * report.variants_used), 2.25);
}

// Without a wait, a kernel may read poison as an index. So each is tried in a process of its own.
TEST_F(Gpu, NoWaitCanBeRemoved) {
  const auto run_all = [&] {
    for (const Eager eager : {Eager::none, Eager::uploads, Eager::downloads}) {
      cuda.eager = eager;
      settings.keep_codes = eager != Eager::uploads;
      const Result result = on(Device::cuda);
      if (!is_right(result) || !mentions({"int8, tiles"}).Matches(result.summary())) return false;
    }
    cancel_a_job();
    return cuda.violations.empty();
  };
  use(70, 300, 0.02);
  settings.keep_tile_codes = false;
  ASSERT_TRUE(run_all());
  const std::set<std::string> waits = cuda.waits;
  EXPECT_EQ(waits.size(), 7);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // A process that crashes leaves its files behind.
  setenv("TMPDIR", folder.c_str(), 1);
  const auto status_without = [&](const std::string& wait) {
    cuda.ignored_wait = wait;
    try {
      return run_all() ? 0 : 1;
    } catch (const Error&) {
      return 1;
    }
  };
  for (const std::string& wait : waits) EXPECT_DEATH(_exit(status_without(wait)), "") << wait;
  EXPECT_EXIT(_exit(status_without("")), testing::ExitedWithCode(0), "");
  setenv("TMPDIR", folder.parent_path().c_str(), 1);
}

TEST_F(Gpu, Float64TakesOverIfInt8IsRefusedOrWrong) {
  for (const auto& [fault, why] : {std::pair(Int8::refused, "refused int8"),
                                   std::pair(Int8::wrong, "got an int8 product wrong")}) {
    cuda = {.int8 = fault};
    const Result result = on(Device::cuda);
    EXPECT_TRUE(is_right(result));
    EXPECT_THAT(result.summary(), mentions({"float64, because cuBLAS", why}));
    EXPECT_GT(cuda.syrk_products, 0);
    EXPECT_LE(cuda.int8_products, 2 * cuda.cards.size());  // those of the start-up test
  }
}

// The self-check looks at two entries of a tile, and would nearly always miss this one.
TEST_F(Gpu, OneWrongEntryInAnyShapeOfProductStopsTheJob) {
  use(150, 300, 0);
  settings.largest_tile = 128;
  settings.most_devices = 1;
  const GrmOptions options{.method = "vanraden"};
  std::ignore = grm(options, {}, cards());
  std::set<cuda_double::GemmShape> shapes = cuda.shapes;
  std::erase_if(shapes, [](const cuda_double::GemmShape& shape) { return shape.k == 2048; });
  EXPECT_EQ(shapes.size(), 6);
  EXPECT_EQ(log.verified_products, 6);
  for (const cuda_double::GemmShape& shape : shapes) {
    cuda.wrong_shape = shape;
    EXPECT_THAT(refusal(Fault::self_check, [&] { std::ignore = grm(options, {}, cards()); }),
                mentions({"cuBLAS got an int8 product wrong", "Test double 0"}));
  }
}

// The probe that fails must be one off the diagonal, where the exact sums of the samples cannot
// help.
TEST_F(Gpu, TheSelfCheckStopsACardThatGoesWrongLater) {
  use(128, 100, 0);
  settings.most_devices = 1;
  const auto failure = [&] {
    // Two products try the card out, and the next is that of the first tile.
    cuda = {.wrong_product = 4};
    return refusal(Fault::self_check,
                   [&] { std::ignore = grm({.method = "vanraden"}, {}, cards()); });
  };
  const std::string message = failure();
  std::smatch samples;
  ASSERT_TRUE(std::regex_search(message, samples, std::regex("samples (\\d+) and (\\d+)")))
      << message;
  EXPECT_NE((std::stoi(samples[1]) - 1) / 64, (std::stoi(samples[2]) - 1) / 64);
  EXPECT_THAT(message, mentions({"self-check failed", "Test double 0"}));
  settings.verifies_all = true;
  EXPECT_THAT(failure(), mentions({"cuBLAS got an int8 product wrong"}));
}

TEST_F(Gpu, AnErrorInAnyCallIsNeverAWrongResult) {
  use(70, 8, 0.01);
  cuda.cards.resize(1);
  std::ignore = on(Device::cuda);
  const std::size_t calls = cuda.calls;
  std::size_t failures = 0;
  for (std::size_t failing = 1; failing <= calls; failing += failing < 70 ? 1 : 7) {
    cuda.calls = 0;
    cuda.failing_call = failing;
    try {
      EXPECT_TRUE(is_right(on(Device::cuda))) << failing;
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::device) << error.what();
      ++failures;
    }
    ASSERT_EQ(cuda.live_objects, 0) << failing;
  }
  EXPECT_GT(failures, 70);
}

TEST_F(Gpu, MultipliesIfThatIsFasterAndInAnyMemory) {
  write(random_genotypes(600, 4000, 0.05, 0.01, random));
  const Fileset fileset({prefix});
  const Genotypes selection = all_of(fileset);
  Team team({});
  const std::vector<double> ones(4000 * 40, 1);
  std::vector<double> result(600 * 40);
  const auto multiply = [&](Device device, std::size_t columns) {
    const bool gains = product_gains_from_gpu(selection.view(), columns, {}, settings);
    CheckedMultiplier multiplier(selection.view(), std::vector<CodeValues>(4000, {2, 0, 1, 0}),
                                 choose_multiplier(device, gains, 16, settings), team);
    multiplier.times({ones.data(), columns, 4000}, {result.data(), columns, 600}, [](double) {});
    return multiplier.describe().description + multiplier.describe().why_no_gpu;
  };
  EXPECT_THAT(multiply(Device::automatic, 1), mentions({"CPU", "too small"}));
  EXPECT_THAT(multiply(Device::automatic, 40), mentions({"1 GPU", "float64", "kept"}));
  cuda.cards = {{.memory = 1500000}};
  EXPECT_THAT(multiply(Device::cuda, 40), mentions({"streamed"}));
  EXPECT_THAT(multiply(Device::automatic, 40), mentions({"CPU", "do not fit"}));
  cuda.cards = {{.capability = 75, .multiprocessors = 40, .float64_slower = 32}};
  EXPECT_THAT(multiply(Device::automatic, 40), mentions({"CPU", "slower"}));
}

TEST_F(Gpu, ASecondProductUploadsOnlyItsOperand) {
  const Fileset fileset({prefix});
  Genotypes genotypes = all_of(fileset);
  genotypes.scaling = Scaling{std::vector(400, 0.5), std::vector(400, 1.0)};
  const GrmOperator z(genotypes);
  const std::vector<double> operand(400 * 4, 1);
  std::vector<double> result(400 * 4);
  const auto bytes_for = [&](bool transposed, std::size_t columns) {
    const std::size_t rows = transposed ? 150 : 400;
    cuda.bytes_uploaded = 0;
    multiply({&z, 0, transposed}, {Columns<const double>{operand.data(), columns, rows}, rows},
             {result.data(), columns, 400}, {.device = Device::cuda});
    return cuda.bytes_uploaded;
  };
  EXPECT_GT(bytes_for(false, 1), 400 * 150 / 4);
  EXPECT_EQ(bytes_for(false, 1), 400 * sizeof(double));
  EXPECT_EQ(bytes_for(true, 4), 4 * 150 * sizeof(double));
}

TEST_F(Gpu, ManySmallProductsTogetherMoveToTheCard) {
  const Fileset fileset({prefix});
  const GrmOperator z(all_of(fileset));
  const auto device_for = [&](std::size_t columns) {
    Device kind{};
    z.with_session({.threads = 1}, columns, [&](GrmOperator::Session& session) {
      kind = session.multiplier.describe().kind;
    });
    return kind;
  };
  // 150 x 400 genotypes and a million columns are a second and a half for one thread.
  EXPECT_EQ(device_for(1000000), Device::cpu);
  EXPECT_EQ(device_for(1000000), Device::cuda);
  cuda.bytes_uploaded = 0;
  EXPECT_EQ(device_for(1), Device::cuda);
  EXPECT_EQ(cuda.bytes_uploaded, 0);
}

// Odd and even samples share a fiftieth of the variants, and there all have two rare alleles.
TEST_F(Gpu, EntriesFarAboveTheDiagonalAreNotRoundedToFloats) {
  Calls genotypes = random_genotypes(40, 400, 0.2, 0, random);
  oracle::Given given{std::vector(400, 0.3)};
  for (std::size_t at = 0; at < 400; ++at) {
    for (std::size_t sample = 0; sample < 40; ++sample) {
      if (at >= 8 && at % 2 == sample % 2) genotypes[at][sample] = kNa;
      if (at < 8) genotypes[at][sample] = 2;
    }
    if (at < 8) given.frequencies[at] = 0.001 + 1e-4 * static_cast<double>(at);
  }
  require_oracle_agrees(genotypes, "standardized", MissingRule::pairwise, gpu_backend(settings),
                        given);
}

TEST_F(Gpu, AJobCanBeCancelledWhileTheCardsWork) { cancel_a_job(); }

TEST_F(Gpu, UnusableCardsAreSkipped) {
  cuda.cards = {{.capability = 61}, {.busy = true}, {}, {.memory = 1 << 20}, {.has_code = false}};
  const Result result = on(Device::cuda);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"1 GPU (Test double 2)"}));

  const std::vector<DeviceInfo> devices = list_devices();
  ASSERT_EQ(devices.size(), 6);
  EXPECT_EQ(devices[0].device, "cpu");
  EXPECT_THAT(devices[1].detail, mentions({"6.1", "needs 7.5"}));
  EXPECT_THAT(devices[2].detail, mentions({"busy"}));
  EXPECT_TRUE(!devices[2].usable && devices[3].usable);
  EXPECT_EQ(devices[3].detail, "int8; cuBLAS 13.1.2");
  EXPECT_THAT(devices[5].detail, mentions({"CUDAARCHS"}));
  EXPECT_EQ(devices[3].memory, cuda.cards[2].memory);
}

TEST_F(Gpu, NoDriver) {
  cuda.driver_version = 0;
  expect_no_gpu({"no NVIDIA driver"});
  cuda.driver_version = 11080;
  expect_no_gpu({"supports CUDA 11.8", "Update the driver"});
}

TEST_F(Gpu, NoDevice) {
  cuda.cards.clear();
  expect_no_gpu({"No CUDA device", "CUDA_VISIBLE_DEVICES"});
  EXPECT_THAT(list_devices().back().detail, mentions({"No CUDA device"}));
}

TEST_F(Gpu, NoCodeForTheCard) {
  cuda.cards = {{.has_code = false}};
  expect_no_gpu({"start a kernel", "CUDAARCHS"});
}

TEST_F(Gpu, OutOfMemory) {
  cuda.cards = {{.memory = 1000}};
  expect_no_gpu({"out of memory"});
  cuda.cards = {{.memory = 600000}};
  use(20, 9000, 0.3);
  expect_no_gpu({"out of memory", "needs at least", "585.9 KiB is free"});
}

TEST_F(Gpu, AModuleThatCannotBeLoaded) {
  setenv("BEDGRAM_CUDA_MODULE", path("absent.so").c_str(), 1);
  expect_no_gpu({"cannot be loaded", "absent.so"});
}

TEST_F(Gpu, AForkedChild) {
  ASSERT_TRUE(is_right(on(Device::cuda)));
  const pid_t child = fork();
  if (child == 0) {
    expect_no_gpu({"forked child"});
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

// The module that nvcc built, with CUDA's own libraries: found beside the program, and by name.
TEST_F(Gpu, TheRealModuleWorksOnACard) {
  setenv("BEDGRAM_CUDA_MODULE", BEDGRAM_CUDA_REAL, 1);
  if (!list_devices().at(1).usable) GTEST_SKIP() << "There is no GPU.";
  EXPECT_TRUE(is_right(on(Device::cuda)));
}

TEST_F(Gpu, TheRealModuleSaysWhyThereIsNoCard) {
  setenv("BEDGRAM_CUDA_MODULE", BEDGRAM_CUDA_REAL, 1);
  const DeviceInfo gpu = list_devices().at(1);
  if (gpu.usable) GTEST_SKIP() << "There is a GPU.";
  EXPECT_THAT(gpu.detail, testing::ContainsRegex("NVIDIA driver|No CUDA device|capability"));
  expect_no_gpu({gpu.detail});
}

}  // namespace
}  // namespace bedgram::test
