#include "schedule.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <map>

namespace bedgram::gpu {
namespace {

using Kind = Step::Kind;
using Int8s = std::array<std::int8_t, 4>;
using Int64s = std::array<std::int64_t, 4>;

constexpr Int8s kIsMissing{0, 1, 0, 0};

// Calls visit(digits, 256^k) for each byte k of the entries that is not zero in all four. Digits
// go from -128 to 127.
template <typename Entries, typename Visit>
void for_each_digit(Entries rest, const Visit& visit) {
  for (double unit = 1; rest != Entries{}; unit *= 256) {
    Int8s digits{};
    for (std::size_t code = 0; code < rest.size(); ++code) {
      digits[code] = static_cast<std::int8_t>(rest[code]);
      rest[code] = (rest[code] - digits[code]) / 256;
    }
    if (digits != Int8s{}) visit(digits, unit);
  }
}

// Calls visit(left, right) for products that add up to the table: one for each row that is not
// zero, nor equal to another or twice it.
template <typename Visit>
void for_each_factor(PairTable<std::int64_t> table, const Visit& visit) {
  for (const unsigned code : {kOneCopy, kMissing, kTwoCopies, kNoCopy}) {
    const Int64s right = table[code];
    if (right == Int64s{}) continue;
    Int8s left{};
    for (unsigned other = 0; other < 4; ++other) {
      for (const std::int8_t times : {std::int8_t{1}, std::int8_t{2}}) {
        const auto is_multiple = [&](std::int64_t one, std::int64_t own) {
          return one == times * own;
        };
        if (!std::ranges::equal(table[other], right, is_multiple)) continue;
        left[other] = times;
        table[other] = {};
      }
    }
    visit(left, right);
  }
}

class Builder {
 public:
  Builder(Schedule& schedule, const GpuSettings& settings, bool int8_works)
      : schedule_(schedule), settings_(settings), int8_works_(int8_works) {}

  void add(const Program& program) {
    const std::size_t first = schedule_.steps.size();
    for (const Panel& panel : program.panels) {
      add_panel(std::span(program.terms).subspan(panel.terms.begin, panel.terms.size()),
                panel.scale);
    }
    add_real_terms(program.real_terms.variants, program.real_terms.values, {});
    if (program.missing_rows.rate > settings_.sparse_rate) {
      add_rows_as_products(program.missing_rows);
    } else {
      add_sparse_rows(program.missing_rows);
    }
    int8_works_ ? add_runs_by_digits(program) : add_runs_as_reals(program);
    schedule_.programs.push_back({first, schedule_.steps.size()});
  }

 private:
  using ByScale = std::map<double, std::vector<Term>>;

  void add_panel(std::span<const Term> terms, double scale) {
    const std::size_t first = schedule_.int8_tables.size();
    for (const Term& term : terms) schedule_.variants.push_back(term.variant);
    for (const auto side : {&Term::left, &Term::right}) {
      for (const Term& term : terms) {
        schedule_.int8_tables.push_back(std::bit_cast<Table<std::int8_t>>(term.*side));
      }
    }
    close(Kind::int8_product, first, first + terms.size(), scale);
  }

  void add_panels(const ByScale& by_scale) {
    for (const auto& [scale, terms] : by_scale) {
      const Range all{0, terms.size()};
      for (std::size_t number = 0; number < all.piece_count(kLongestPanel); ++number) {
        const Range panel = all.piece(number, kLongestPanel);
        add_panel(std::span(terms).subspan(panel.begin, panel.size()), scale);
      }
    }
  }

  // With no `right`, both sides have `left`.
  void add_real_terms(const Indices& variants, std::span<const CodeValues> left,
                      std::span<const CodeValues> right) {
    const std::size_t first = schedule_.real_tables.size();
    schedule_.variants.insert(schedule_.variants.end(), variants.begin(), variants.end());
    for (const auto side : {left, right}) {
      for (const CodeValues& own : side)
        schedule_.real_tables.push_back(std::bit_cast<Table<double>>(own));
    }
    close(Kind::real_product, first, first + right.size(), 1);
  }

  // Each byte of the tables is two products with the missing calls, at a cost that no rate changes.
  void add_rows_as_products(const MissingRows& rows) {
    ByScale by_scale;
    for (const RowLayer& layer : rows.layers) {
      for (std::size_t at = 0; at < rows.variants.size(); ++at) {
        for_each_digit(layer.tables[at], [&](const Int8s& digits, double unit) {
          std::vector<Term>& terms = by_scale[layer.scale * unit];
          terms.push_back({rows.variants[at], kIsMissing, digits});
          terms.push_back({rows.variants[at], digits, kIsMissing});
        });
      }
    }
    add_panels(by_scale);
  }

  void add_sparse_rows(const MissingRows& rows) {
    std::vector<Schedule::Layer>& layers = schedule_.layers.emplace_back();
    for (const RowLayer& layer : rows.layers) {
      const std::size_t first = schedule_.row_tables.size();
      std::int32_t largest = 1;
      for (const RowTable& table : layer.tables) {
        schedule_.row_tables.push_back(std::bit_cast<Table<std::int32_t>>(table));
        for (const std::int32_t entry : table) largest = std::max(largest, std::abs(entry));
      }
      layers.push_back(
          {first, layer.scale,
           static_cast<std::uint32_t>(std::numeric_limits<std::int32_t>::max() / largest)});
    }
    schedule_.variants.insert(schedule_.variants.end(), rows.variants.begin(), rows.variants.end());
    close(Kind::rows, 0, schedule_.layers.size() - 1, 1);
  }

  void add_runs_by_digits(const Program& program) {
    ByScale by_scale;
    for (const Run& run : program.runs) {
      for (const Index variant : run.variants) {
        for_each_factor(program.table_of(variant, run.scale),
                        [&](const Int8s& left, const Int64s& right) {
                          for_each_digit(right, [&](const Int8s& digits, double unit) {
                            by_scale[run.scale * unit].push_back({variant, left, digits});
                          });
                        });
      }
    }
    add_panels(by_scale);
  }

  void add_runs_as_reals(const Program& program) {
    Indices variants;
    std::vector<CodeValues> lefts;
    std::vector<CodeValues> rights;
    for (const Run& run : program.runs) {
      for (const Index variant : run.variants) {
        for_each_factor(
            program.table_of(variant, run.scale), [&](const Int8s& left, const Int64s& right) {
              variants.push_back(variant);
              std::ranges::copy(left, lefts.emplace_back().begin());
              std::ranges::transform(right, rights.emplace_back().begin(), [&](std::int64_t one) {
                return run.scale * static_cast<double>(one);
              });
            });
      }
    }
    add_real_terms(variants, lefts, rights);
  }

  // Cuts the terms that no step has yet into steps of about equal length.
  void close(Kind kind, std::size_t left_tables, std::size_t right_tables, double scale) {
    const Range all{schedule_.steps.empty() ? 0 : schedule_.steps.back().terms.end,
                    schedule_.variants.size()};
    if (all.size() == 0) return;
    const std::size_t value_bytes = kind == Kind::real_product ? sizeof(double) : 1;
    const std::size_t longest = round_up(settings_.depth / value_bytes, kDepthAlignment);
    const std::size_t length =
        round_up(ceil_div(all.size(), all.piece_count(longest)), kDepthAlignment);
    for (std::size_t number = 0; number < all.piece_count(length); ++number) {
      const Range terms = all.piece(number, length);
      const std::size_t done = terms.begin - all.begin;
      schedule_.steps.push_back({kind, terms, left_tables + done,
                                 right_tables + (kind == Kind::rows ? 0 : done), number == 0,
                                 terms.end == all.end, scale, 0});
    }
    schedule_.most_terms = std::max(schedule_.most_terms, length);
    schedule_.operand_bytes = std::max(schedule_.operand_bytes, length * value_bytes);
  }

  Schedule& schedule_;
  const GpuSettings& settings_;
  bool int8_works_;
};

void order_storage(Schedule& schedule, std::size_t variant_count) {
  constexpr Index kNowhere = std::numeric_limits<Index>::max();
  Indices row_of(variant_count, kNowhere);
  for (Step& step : schedule.steps) {
    for (std::size_t term = step.terms.begin; term < step.terms.end; ++term) {
      Index& row = row_of[schedule.variants[term]];
      if (row == kNowhere) {
        row = static_cast<Index>(schedule.stored.size());
        schedule.stored.push_back(schedule.variants[term]);
      }
      schedule.stored_rows.push_back(row);
    }
    step.rows_needed = schedule.stored.size();
  }
}

}  // namespace

Schedule::Schedule(std::span<const Program> all, std::size_t variant_count,
                   const GpuSettings& settings, bool int8_works) {
  Builder builder(*this, settings, int8_works);
  for (const Program& program : all) builder.add(program);
  order_storage(*this, variant_count);
}

bool Schedule::has(Step::Kind kind) const {
  return std::ranges::find(steps, kind, &Step::kind) != steps.end();
}

std::size_t Schedule::table_bytes() const {
  const auto bytes_of = [](const auto& array) { return array.size() * sizeof(array[0]); };
  return bytes_of(int8_tables) + bytes_of(real_tables) + bytes_of(row_tables) +
         bytes_of(stored_rows);
}

}  // namespace bedgram::gpu
