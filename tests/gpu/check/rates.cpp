// The rates that a job's time follows from.
#include <cstring>

#include "bedgram/output.hpp"
#include "large_cohort.hpp"
#include "meter.hpp"
#include "os/buffer.hpp"

namespace bedgram::test {

// With as many bytes as a .bed of this size has.
void time_the_host(Size size) {
  const std::size_t bytes = round_up(size.samples / 4 * size.variants, kHugePage);
  Team team({});
  const auto rate_of = [&](const std::function<void(Range)>& action) {
    return 1e-9 * static_cast<double>(bytes) / seconds_of([&] {
             team.for_each_piece({0, bytes}, kHugePage, action);
           });
  };
  std::array<Buffer<char>, 2> buffers;
  for (Buffer<char>& buffer : buffers) buffer.reserve(bytes);
  char* const source = buffers[0].data();
  const auto copy = [&](Range own) {
    std::memcpy(buffers[1].data() + own.begin, source + own.begin, own.size());
  };
  const double touch = rate_of([&](Range own) { std::memset(source + own.begin, 1, own.size()); });
  rate_of(copy);
  const Scratch scratch;
  OutputSet outputs;
  const OutputFile& file = outputs.add(scratch.path("bytes"), bytes);
  record("the host", {{"threads", team.size()},
                      {"first touch, GB/s", touch},
                      {"copy, GB/s", rate_of(copy)},
                      {"write a file, GB/s", rate_of([&](Range own) {
                         file.write_at(own.begin, source + own.begin, own.size());
                       })},
                      {"close it, s", seconds_of([&] { outputs.commit(); })}});
}

// Equal weights are one long stretch, whose first step overwrites its totals while the rest add to
// them. Standardized ones have the operands' usual values, in shorter stretches. There are two
// tiles on the diagonal and one below it.
void time_int8_products(Size largest) {
  const Scratch scratch;
  for (std::size_t side = round_up(largest.samples / 8, kBlockAlignment); side <= largest.samples;
       side *= 2) {
    write_large_cohort(scratch, {2 * side, largest.variants}, 0);
    for (const auto& [method, steps] :
         {std::pair("vanraden", 16), {"vanraden", 2}, {"standardized", 2}}) {
      GpuSettings settings = settings_to_check();
      settings.largest_tile = side;
      settings.depth = round_up(largest.variants / steps, 128);
      Meter meter(settings);
      NoSink sink;
      meter.measure_grm(scratch.prefix, {.method = method, .precision = Precision::single}, sink);
      const double seconds = meter.seconds_in("int8 GEMM");
      record(std::string("int8 products, ") + method,
             {{"side", side},
              {"depth", settings.depth},
              {"TOPS", 2e-12 * static_cast<double>(meter.log().int8_multiply_adds) / seconds},
              {"unpacking, as a share of that time", meter.seconds_in("unpack") / seconds},
              {"scaling, as a share of that time", meter.seconds_in("scale and add") / seconds}});
    }
  }
}

// Where the two ways cost the same is the best GpuSettings::sparse_rate.
void time_missing_calls(Size size) {
  const Scratch scratch;
  const auto calls = static_cast<double>(size.samples * size.variants);
  for (const double rate : {0.001, 0.005, 0.01, 0.02, 0.05}) {
    write_large_cohort(scratch, size, rate);
    const auto run = [&](double sparse_rate) {
      GpuSettings settings = settings_to_check();
      settings.sparse_rate = sparse_rate;
      auto meter = std::make_unique<Meter>(settings);
      NoSink sink;
      meter->measure_grm(scratch.prefix, {.precision = Precision::single}, sink);
      return meter;
    };
    const auto lists = run(1);
    const double adding = lists->seconds_in("missing calls");
    record("missing calls",
           {{"rate", rate},
            {"additions a second", calls * rate * static_cast<double>(size.samples) / adding},
            {"listing, s", lists->seconds_in("list missing calls")},
            {"adding, s", adding},
            {"calls that both miss, s", lists->seconds_in("calls that both miss")},
            {"the job by lists, s", lists->seconds()},
            {"the job by int8 products, s", run(0)->seconds()}});
  }
}

}  // namespace bedgram::test
