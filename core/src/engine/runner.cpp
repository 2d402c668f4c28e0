#include "engine/runner.hpp"

#include <algorithm>

#include "bedgram/error.hpp"
#include "engine/screen.hpp"
#include "model/conventions.hpp"

namespace bedgram {
namespace {

using OnProgress = std::function<void(double)>;

// For step `number` of `count` equal ones.
OnProgress progress_of_step(const OnProgress& whole, std::size_t number, std::size_t count) {
  return [&whole, number, count](double done) {
    whole(share(number, count) + done * share(1, count));
  };
}

// target = operation(target, other), in every plane that has storage.
template <typename Operation>
void combine(const Planes& target, const Planes& other, Team& team, const Operation& operation) {
  const Area area = target[kMain].area;
  team.for_each(area.rows.size(), [&](std::size_t row, std::size_t) {
    for (std::size_t sum = 0; sum < target.size(); ++sum) {
      if (target[sum].values == nullptr) continue;
      double* const own = target[sum].values + row * target[sum].stride;
      std::transform(own, own + area.lower_columns(area.rows.begin + row).size(),
                     other[sum].values + row * other[sum].stride, own, operation);
    }
  });
}

}  // namespace

std::unique_ptr<Runner> Runner::start(const Setting& setting, const BackendChoice& backends,
                                      std::string& why_not) {
  const std::vector<MatrixPlan> matrices = survey_matrices(setting.model, setting.team);
  setting.stopwatch.lap("sums by sample");
  return on_first_that_works(backends, why_not, [&](const BackendMaker& make_backend) {
    return std::make_unique<Runner>(setting, matrices, make_backend);
  });
}

Runner::Runner(const Setting& setting, const std::vector<MatrixPlan>& matrices,
               const BackendMaker& make_backend)
    : setting_(setting),
      model_(setting.model),
      backend_(make_backend(setting.team, setting.stopwatch)),
      plan_(make_plan(model_, matrices, planned_error(setting.precision), setting.cutoff,
                      backend_->arithmetic(), setting.team)),
      blocks_(model_, plan_, *backend_, setting.budget, setting.held_bytes),
      entries_(model_, setting.team) {
  setting.stopwatch.lap("plan");
  backend_->load(model_.view(), plan_.programs, blocks_.side());
  setting.stopwatch.lap("load the device");
}

GrmShape Runner::shape() const {
  const Area& wanted = model_.wanted;
  return {wanted.rows.size(), wanted.columns.size(), wanted.rows == wanted.columns};
}

void Runner::run(GrmSink& sink, Range rows) {
  Team& team = setting_.team;
  const std::size_t first = model_.wanted.rows.begin;
  const Range wanted{first + rows.begin, first + rows.end};
  double all = 0;
  for (const Range band : blocks_.bands(wanted)) {
    for (const Area& area : blocks_.areas(band, model_.wanted.columns)) all += area.lower_entries();
  }

  double done = 0;
  setting_.stopwatch.lap("open the output");
  for (const Range band : blocks_.bands(wanted)) {
    const Range kept = band.within(wanted);
    for (const Area& area : blocks_.areas(band, model_.wanted.columns)) {
      run_block({area, {kept, area.columns.within(model_.wanted.columns)}, sink, [&](double part) {
                   team.report_progress(std::min(1.0, (done + part * area.lower_entries()) / all));
                 }});
      done += area.lower_entries();
    }
    model_.genotypes.source->require_unchanged();
    sink.end_band({kept.begin - first, kept.end - first}, team.parallel_for());
    setting_.stopwatch.lap("write");
  }
}

void Runner::run_block(const Task& task) {
  const SelfCheck check(model_, task.kept, *backend_, promised_error(setting_.precision),
                        setting_.team);
  setting_.stopwatch.lap("self-check");
  if (model_.loco) return run_loco(task, check);

  const Planes planes = blocks_.planes(task.area);
  if (plan_.screen && setting_.cutoff) {
    compute(plan_.screen->program, planes[kMain], task.on_progress);
    const Block kept = part_of(planes[kMain], task.kept);
    const bool is_done =
        finish_screened(model_, plan_, *setting_.cutoff, kept, check, entries_, setting_.team);
    setting_.stopwatch.lap("survivors");
    if (is_done) return write(0, kept, nullptr, task.sink);
    compute_segment(0, planes, [&](double) { task.on_progress(1); });
  } else {
    compute_segment(0, planes, task.on_progress);
  }
  finish(0, planes, task, check);
}

// Every chromosome is computed twice: for the total, and to be taken off it. The largest is added
// last instead, so that no matrix is a small difference of large sums. One that still would be is
// summed anew from the other chromosomes.
void Runner::run_loco(const Task& task, const SelfCheck& check) {
  const Planes own = blocks_.planes(task.area);
  const Planes total = blocks_.planes(task.area, 1);
  const auto take_other = [](double, double other) { return other; };
  Indices order = all_indices(model_.segments.size());
  std::ranges::stable_sort(order, {}, [&](Index at) { return model_.segments[at].divisor; });
  Indices subtracted;
  Indices summed_anew;
  for (const Index segment : std::span(order).first(order.size() - 1)) {
    (plan_.matrices[segment].is_dwarfed ? summed_anew : subtracted).push_back(segment);
  }
  const std::size_t step_count =
      order.size() + subtracted.size() + summed_anew.size() * (order.size() - 1);
  std::size_t steps = 0;
  const auto compute_own = [&](std::size_t segment, const Planes& planes) {
    compute_segment(segment, planes, progress_of_step(task.on_progress, steps++, step_count));
  };

  const auto add_to_total = [&](std::size_t segment) {
    compute_own(segment, own);
    combine(total, own, setting_.team, std::plus{});
  };
  const auto sum_all_but = [&](Index left_out) {
    Indices others = order;
    std::erase(others, left_out);
    compute_own(others.front(), total);
    std::ranges::for_each(std::span(others).subspan(1), add_to_total);
  };

  sum_all_but(order.back());
  combine(own, total, setting_.team, take_other);
  finish(order.back(), own, task, check);
  add_to_total(order.back());
  for (const Index segment : subtracted) {
    compute_own(segment, own);
    combine(own, total, setting_.team, [](double part, double whole) { return whole - part; });
    finish(segment, own, task, check);
  }
  for (const Index left_out : summed_anew) {
    sum_all_but(left_out);
    finish(left_out, total, task, check);
  }
}

void Runner::compute(ProgramNumber program, const Block& block, const OnProgress& on_progress) {
  if (program) {
    backend_->compute(*program, block, on_progress);
    return setting_.stopwatch.lap("wait for the device");
  }
  setting_.team.for_each(
      block.values != nullptr ? block.area.rows.size() : 0, [&](std::size_t row, std::size_t) {
        std::fill_n(block.values + row * block.stride, block.area.columns.size(), 0.0);
      });
}

// The main sum is most of the work.
void Runner::compute_segment(std::size_t segment, const Planes& planes,
                             const OnProgress& on_progress) {
  for (std::size_t sum = 0; sum < model_.sum_count(); ++sum) {
    compute(plan_.of_segment[segment][sum], planes[sum],
            [&](double done) { on_progress(sum == kMain ? done : 1); });
  }
}

void Runner::finish(std::size_t matrix, const Planes& planes, const Task& task,
                    const SelfCheck& check) {
  Planes kept;
  std::ranges::transform(planes, kept.begin(),
                         [&](const Block& one) { return part_of(one, task.kept); });
  entries_.finish(plan_.matrices[matrix], kept);
  setting_.stopwatch.lap("center and divide");
  check.check(plan_.matrices[matrix], kept[kMain], kept[kShared]);
  setting_.stopwatch.lap("self-check");
  write(matrix, kept[kMain], kept[kShared].values, task.sink);
}

void Runner::write(std::size_t matrix, const Block& entries, const double* counts, GrmSink& sink) {
  GrmBlock block{entries, shape(), counts, plan_.matrices[matrix].variant_count, matrix};
  block.area.rows.begin -= model_.wanted.rows.begin;
  block.area.rows.end -= model_.wanted.rows.begin;
  sink.write(block, setting_.team.parallel_for());
  setting_.stopwatch.lap("write");
}

}  // namespace bedgram
