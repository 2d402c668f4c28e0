#include "cpu/backend.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "bedgram/text.hpp"
#include "cpu/dictionary.hpp"
#include "cpu/strips.hpp"

namespace bedgram::cpu {
namespace {

static_assert(kBlockAlignment % kStrip == 0);

// The rows of one task. Their totals stay in L2.
constexpr std::size_t kTallest = 4096;

// The variants that one task finds patterns in.
constexpr std::size_t kLongestPiece = 512;

// More entries make longer groups, but each is built once for a task's rows.
std::size_t entries_for(std::size_t rows) {
  return std::clamp<std::size_t>(rows / 6, 16, kMostEntries);
}

std::size_t lane_bytes(const Run& run) { return static_cast<std::size_t>(run.bits) / 8; }

// Returns the codes whose rows are not all zero, one bit each.
template <typename Lane>
unsigned store_table(const PairTable<std::int64_t>& table, std::uint8_t* target) {
  unsigned active = 0;
  PairTable<Lane> narrow;
  for (unsigned row = 0; row < 4; ++row) {
    for (unsigned column = 0; column < 4; ++column) {
      narrow[row][column] = static_cast<Lane>(table[row][column]);
      active |= static_cast<unsigned>(table[row][column] != 0) << row;
    }
  }
  std::memcpy(target, &narrow, sizeof narrow);
  return active;
}

// Puts the picks of a step's groups side by side, as the kernel reads them.
void place_picks(const Group* groups, std::size_t rows, std::uint16_t* __restrict places) {
  std::array<const std::uint8_t*, kStepGroups> picks{};
  for (std::size_t group = 0; group < kStepGroups; ++group) picks[group] = groups[group].picks;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t group = 0; group < kStepGroups; ++group) {
      *places++ = static_cast<std::uint16_t>(group * kGroupBytes / kPlaceUnit +
                                             picks[group][row] * (kEntryBytes / kPlaceUnit));
    }
  }
}

// Panels of columns, cut into as few pieces as will keep every thread busy. The tallest go first.
std::vector<Area> tasks_for(const Area& area, std::size_t width, std::size_t threads) {
  std::vector<Area> tasks;
  for (std::size_t height = kTallest; height >= 256 && tasks.size() < 4 * threads; height /= 2) {
    tasks.clear();
    for (std::size_t panel = 0; panel < area.columns.piece_count(width); ++panel) {
      const Range columns = area.columns.piece(panel, width);
      const Range rows{std::max(area.rows.begin, columns.begin), area.rows.end};
      const std::size_t count = rows.piece_count(height);
      for (std::size_t piece = 0; piece < count; ++piece) {
        tasks.push_back({rows.piece(piece, ceil_div(rows.size(), count)), columns});
      }
    }
  }
  std::ranges::stable_sort(tasks, std::greater{}, [](const Area& one) { return one.rows.size(); });
  return tasks;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Kernel& kernel, Team& team, Stopwatch& stopwatch)
      : kernel_(kernel), team_(team), stopwatch_(stopwatch), workers_(team.size()) {}

  [[nodiscard]] std::string describe() const override { return cpu::describe(kernel_, team_); }

  [[nodiscard]] Arithmetic arithmetic() const override { return Arithmetic::tables; }

  [[nodiscard]] std::size_t best_side() const override { return team_.size() > 16 ? 8192 : 4096; }

  [[nodiscard]] std::size_t working_bytes(std::size_t side,
                                          std::span<const Program> programs) const override {
    std::size_t longest = 0;
    for (const Program& program : programs) {
      for (const Run& run : program.runs) longest = std::max(longest, run.variants.size());
    }
    const std::size_t per_variant = 3 * Dictionary::bytes_per_variant(side, entries_for(side / 2)) +
                                    side / 4 + sizeof(PairTable<std::int64_t>);
    const std::size_t readers =
        2 * std::min(RowReader::kReadAhead, kLongestPiece * side / 4) + 32 * side;
    return longest * per_variant +
           team_.size() * (kScratchBytes + std::min(side, kTallest) * kEntryBytes + readers);
  }

  void load(const View& view, std::span<const Program> programs, std::size_t /*side*/) override {
    view_ = view;
    programs_ = programs;
  }

  [[nodiscard]] std::size_t tile_side() const override { return 256; }

  void compute(std::size_t number, const Block& block,
               const std::function<void(double)>& on_progress) override {
    const Program& program = programs_[number];
    for (Worker& worker : workers_) worker.readers.clear();
    double all = 0;
    for (const Run& run : program.runs) all += static_cast<double>(run.variants.size());
    double done = 0;
    for (const Run& run : program.runs) {
      const std::vector<Area> tasks =
          tasks_for(block.area, kEntryBytes / lane_bytes(run), team_.size());
      stage(program, run, block.area, tasks[tasks.size() / 2].rows.size());
      stopwatch_.lap("find patterns");
      team_.for_each(tasks.size(), [&](std::size_t task, std::size_t worker) {
        sum_panel(run, done == 0, block, tasks[task], workers_[worker]);
      });
      stopwatch_.lap("look up");
      done += static_cast<double>(run.variants.size());
      on_progress(done / all);
    }
  }

 private:
  struct Worker {
    std::vector<RowReader> readers;  // of the rows, and off the diagonal of the columns
    Buffer<std::uint8_t> scratch;
    Buffer<std::uint8_t> totals;
  };

  // Sums are exact, so how the variants are grouped changes no bit.
  void stage(const Program& program, const Run& run, const Area& area, std::size_t usual_rows) {
    const Range all{0, run.variants.size()};
    const std::size_t length =
        std::clamp<std::size_t>(round_up(all.size() / (2 * team_.size()), 4), 64, kLongestPiece);
    const std::size_t pieces = all.piece_count(length);
    dictionaries_.resize(std::max(dictionaries_.size(), pieces));
    strips_.resize(area.columns.size(), all.size());
    tables_.reserve(all.size() * 16 * lane_bytes(run));

    view_.source->require_unchanged();
    team_.for_each(pieces, [&](std::size_t piece, std::size_t worker) {
      std::vector<RowReader>& readers = workers_[worker].readers;
      if (readers.empty()) {
        readers.emplace_back(view_.only_samples(area.rows));
        if (area.columns != area.rows) readers.emplace_back(view_.only_samples(area.columns));
      }
      dictionaries_[piece].start(area.rows.size(), length, entries_for(usual_rows));
      stage_piece(program, run, all.piece(piece, length), readers, dictionaries_[piece]);
    });

    groups_.clear();
    for (const Dictionary& dictionary : std::span(dictionaries_).first(pieces)) {
      groups_.insert(groups_.end(), dictionary.groups().begin(), dictionary.groups().end());
    }
    no_picks_.resize(area.rows.size());
    groups_.resize(round_up(groups_.size(), kStepGroups), Group{.picks = no_picks_.data()});
    step_stride_ = round_up(area.rows.size(), kStrip) * kStepGroups;
    places_.reserve(groups_.size() / kStepGroups * step_stride_);
    team_.for_each(groups_.size() / kStepGroups, [&](std::size_t step, std::size_t) {
      place_picks(&groups_[step * kStepGroups], area.rows.size(),
                  places_.data() + step * step_stride_);
    });
  }

  void stage_piece(const Program& program, const Run& run, Range piece,
                   std::vector<RowReader>& readers, Dictionary& dictionary) {
    const auto store = run.bits == 16   ? store_table<std::uint16_t>
                       : run.bits == 32 ? store_table<std::uint32_t>
                                        : store_table<std::uint64_t>;
    for (RowReader& reader : readers) {
      reader.start(std::span(run.variants).subspan(piece.begin, piece.size()));
    }
    for (std::size_t at = piece.begin; at < piece.end; ++at) {
      const unsigned active = store(program.table_of(run.variants[at], run.scale),
                                    tables_.data() + at * 16 * lane_bytes(run));
      const std::span<const std::uint64_t> words = readers.front().next();
      dictionary.add(at, words, active);
      strips_.set(at, readers.size() > 1 ? readers.back().next() : words);
    }
    dictionary.finish();
  }

  void sum_panel(const Run& run, bool overwrites, const Block& block, const Area& task,
                 Worker& worker) const {
    worker.scratch.reserve(kScratchBytes);
    worker.totals.reserve(std::min(block.area.rows.size(), kTallest) * kEntryBytes);
    kernel_.sum_pairs[std::countr_zero(lane_bytes(run)) - 1](
        {.codes = strips_.at(task.columns.begin - block.area.columns.begin),
         .tables = tables_.data(),
         .groups = groups_.data(),
         .steps = groups_.size() / kStepGroups,
         .places = places_.data() + (task.rows.begin - block.area.rows.begin) * kStepGroups,
         .step_stride = step_stride_,
         .rows = task.rows.size(),
         .scratch = worker.scratch.data(),
         .totals = worker.totals.data(),
         .scale = run.scale,
         .is_unsigned = run.is_unsigned,
         .overwrites = overwrites,
         .sums = block.values + block.offset(task.rows.begin, task.columns.begin),
         .stride = block.stride});
  }

  const Kernel& kernel_;
  Team& team_;
  Stopwatch& stopwatch_;
  View view_;
  std::span<const Program> programs_;
  std::vector<Worker> workers_;

  // The staged run.
  Strips strips_;
  Buffer<std::uint8_t> tables_;
  std::vector<Dictionary> dictionaries_;
  std::vector<Group> groups_;
  std::vector<std::uint8_t> no_picks_;  // for the groups that fill the last step
  Buffer<std::uint16_t> places_;
  std::size_t step_stride_ = 0;
};

}  // namespace

std::string describe(const Kernel& kernel, const Team& team) {
  return "CPU, " + counted(team.size(), "thread") + ", " + kernel.name + " kernel (" +
         kernel.instructions + ")";
}

std::unique_ptr<Backend> make_backend(const Kernel& kernel, Team& team, Stopwatch& stopwatch) {
  return std::make_unique<CpuBackend>(kernel, team, stopwatch);
}

}  // namespace bedgram::cpu
