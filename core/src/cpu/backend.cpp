#include "cpu/backend.hpp"

#include <algorithm>

#include "bedgram/text.hpp"
#include "cpu/dictionary.hpp"
#include "cpu/strips.hpp"

namespace bedgram::cpu {
namespace {

static_assert(kBlockAlignment % kStrip == 0);

// The rows of one task. Their totals stay in L2.
constexpr std::size_t kTallest = 4096;

// The variants that one task finds patterns in. The last step of each piece is a short one.
constexpr std::size_t kShortestPiece = 128;
constexpr std::size_t kLongestPiece = 1024;

// Larger entries would leave packed lists too short.
constexpr double kLargestEntryToPack = 10;

Lanes lanes_for(const Run& run) {
  if (run.bits > 16) return run.bits == 32 ? Lanes::bits32 : Lanes::bits64;
  return run.largest_entry <= kLargestEntryToPack ? Lanes::packed : Lanes::bits16;
}

// A block's rows are cut into as few stripes as will keep every thread busy.
std::size_t stripe_height(const Area& area, std::size_t width, std::size_t threads) {
  const std::size_t wanted = ceil_div(4 * threads, area.columns.piece_count(width));
  const std::size_t stripes =
      std::max(area.rows.piece_count(kTallest), std::min(wanted, area.rows.size() / 256));
  return round_up(ceil_div(area.rows.size(), stripes), kStrip);
}

// A thread's entries and totals.
std::size_t workspace_bytes(std::size_t height) {
  return kScratchBytes + (height + 1) * kTotalBytes;
}

// The totals of a tall stripe have more small pages than the first TLB holds.
std::size_t all_workspace_bytes(std::size_t height, std::size_t threads) {
  return round_up(threads * workspace_bytes(height), height > 1024 ? kHugePage : 1);
}

struct Task {
  std::size_t stripe;
  Area area;
};

// The tallest go first.
std::vector<Task> tasks_for(const Area& area, std::size_t height, std::size_t width) {
  std::vector<Task> tasks;
  for (std::size_t stripe = 0; stripe < area.rows.piece_count(height); ++stripe) {
    for (std::size_t panel = 0; panel < area.columns.piece_count(width); ++panel) {
      const Range columns = area.columns.piece(panel, width);
      const Range rows = area.rows.piece(stripe, height).within({columns.begin, area.rows.end});
      if (rows.size() > 0) tasks.push_back({stripe, {rows, columns}});
    }
  }
  std::ranges::stable_sort(tasks, std::greater{},
                           [](const Task& task) { return task.area.rows.size(); });
  return tasks;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Kernel& kernel, Team& team, Stopwatch& stopwatch)
      : kernel_(kernel), team_(team), stopwatch_(stopwatch), dictionaries_(team.size()) {}

  [[nodiscard]] std::string describe() const override { return cpu::describe(kernel_, team_); }

  [[nodiscard]] Arithmetic arithmetic() const override { return Arithmetic::tables; }

  [[nodiscard]] std::size_t best_side() const override { return team_.size() > 16 ? 8192 : 4096; }

  [[nodiscard]] std::size_t working_bytes(std::size_t side,
                                          std::span<const Program> programs) const override {
    std::size_t longest = 0;
    for (const Program& program : programs) {
      for (const Run& run : program.runs) longest = std::max(longest, run.variants.size());
    }
    const std::size_t height = std::min(side, kTallest);
    const std::size_t readers =
        2 * std::min(RowReader::kReadAhead, kLongestPiece * height / 4) + 32 * height;
    const std::size_t steps = ceil_div(longest, kShortestPiece) * side / height *
                              Steps::bytes(height, std::min(longest, kShortestPiece));
    return steps + longest * side / 4 + all_workspace_bytes(height, team_.size()) +
           team_.size() * (Dictionary::bytes(height) + readers);
  }

  void load(const View& view, std::span<const Program> programs, std::size_t /*side*/) override {
    view_ = view;
    programs_ = programs;
  }

  [[nodiscard]] std::size_t tile_side() const override { return 256; }

  void compute(std::size_t number, const Block& block,
               const std::function<void(double)>& on_progress) override {
    const Program& program = programs_[number];
    double all = 0;
    for (const Run& run : program.runs) all += static_cast<double>(run.variants.size());
    double done = 0;
    for (const Run& run : program.runs) {
      const std::size_t width = kTotalBytes * 8 / static_cast<std::size_t>(run.bits);
      height_ = stripe_height(block.area, width, team_.size());
      workspaces_.reserve(all_workspace_bytes(height_, team_.size()));
      stage(program, run, block.area);
      const std::vector<Task> tasks = tasks_for(block.area, height_, width);
      stopwatch_.lap("find patterns");
      team_.for_each(tasks.size(), [&](std::size_t task, std::size_t worker) {
        sum_panel(run, done == 0, block, tasks[task], worker);
      });
      stopwatch_.lap("look up");
      done += static_cast<double>(run.variants.size());
      on_progress(done / all);
    }
  }

 private:
  // Sums are exact, so how the variants are combined changes no bit.
  void stage(const Program& program, const Run& run, const Area& area) {
    const Range all{0, run.variants.size()};
    const std::size_t stripes = area.rows.piece_count(height_);
    const std::size_t length = std::clamp(round_up(all.size() * stripes / (2 * team_.size()), 4),
                                          kShortestPiece, kLongestPiece);
    const std::size_t pieces = all.piece_count(length);
    strips_.resize(area.columns.size(), all.size());
    storage_.reserve(stripes * pieces * Steps::bytes(height_, std::min(length, all.size())));

    view_.source->require_unchanged();
    std::vector<std::vector<Step>> of_piece(stripes * pieces);
    team_.for_each(of_piece.size(), [&](std::size_t item, std::size_t worker) {
      const Range piece = all.piece(item % pieces, length);
      Steps steps(storage_.data() + item * Steps::bytes(height_, std::min(length, all.size())),
                  height_, piece.size());
      stage_piece(program, run, area, item / pieces, piece, dictionaries_[worker], steps);
      of_piece[item] = std::move(steps).list();
    });

    steps_.assign(stripes, {});
    for (std::size_t item = 0; item < of_piece.size(); ++item) {
      std::vector<Step>& own = steps_[item / pieces];
      own.insert(own.end(), of_piece[item].begin(), of_piece[item].end());
    }
  }

  // Each stripe also stores a share of the columns: on the diagonal, its own rows.
  void stage_piece(const Program& program, const Run& run, const Area& area, std::size_t stripe,
                   Range piece, Dictionary& dictionary, Steps& steps) {
    const Range rows = area.rows.piece(stripe, height_);
    const std::size_t width =
        round_up(ceil_div(area.columns.size(), area.rows.piece_count(height_)), kStrip);
    const Range columns = area.rows == area.columns ? rows : area.columns.piece(stripe, width);
    std::vector<RowReader> readers{RowReader(view_.only_samples(rows))};
    if (columns != rows && columns.size() > 0) readers.emplace_back(view_.only_samples(columns));
    for (RowReader& reader : readers) {
      reader.start(std::span(run.variants).subspan(piece.begin, piece.size()));
    }

    dictionary.start(rows.size(), lanes_for(run), steps);
    for (std::size_t at = piece.begin; at < piece.end; ++at) {
      const std::span<const std::uint64_t> words = readers.front().next();
      dictionary.add(at, words, program.table_of(run.variants[at], run.scale));
      if (columns.size() == 0) continue;
      strips_.set(at, columns.begin - area.columns.begin,
                  columns == rows ? words : readers.back().next());
    }
    dictionary.finish();
  }

  void sum_panel(const Run& run, bool overwrites, const Block& block, const Task& task,
                 std::size_t worker) const {
    const Range stripe = block.area.rows.piece(task.stripe, height_);
    std::uint8_t* const scratch = workspaces_.data() + worker * workspace_bytes(height_);
    kernel_.sum_pairs[static_cast<std::size_t>(lanes_for(run))](
        {.codes = strips_.at(task.area.columns.begin - block.area.columns.begin),
         .steps = steps_[task.stripe].data(),
         .step_count = steps_[task.stripe].size(),
         .first_row = task.area.rows.begin - stripe.begin,
         .end_row = stripe.size(),
         .common_row = common_row(stripe.size()),
         .scratch = scratch,
         .totals = scratch + kScratchBytes,
         .scale = run.scale,
         .is_unsigned = run.is_unsigned,
         .overwrites = overwrites,
         .sums = block.values + block.offset(stripe.begin, task.area.columns.begin),
         .stride = block.stride});
  }

  const Kernel& kernel_;
  Team& team_;
  Stopwatch& stopwatch_;
  View view_;
  std::span<const Program> programs_;
  std::vector<Dictionary> dictionaries_;  // for each thread
  Buffer<std::uint8_t> workspaces_;

  // The staged run.
  std::size_t height_ = 0;  // of a stripe
  Strips strips_;
  Buffer<std::uint8_t> storage_;
  std::vector<std::vector<Step>> steps_;  // for each stripe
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
