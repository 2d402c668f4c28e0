// Each kernel alone, against plain arithmetic.
#include <cmath>

#include "cpu/backend.hpp"
#include "cpu/dispatch.hpp"
#include "support/backends.hpp"
#include "support/fixtures.hpp"

namespace bedgram::test {
namespace {

class KernelTest : public WithFiles, public testing::WithParamInterface<KernelCase> {
 protected:
  using Tables = std::vector<PairTable<std::int64_t>>;

  // The sums of one run for an area, through the CPU back end, must be exact.
  void check(const Genotypes& genotypes, const Tables& tables, int bits, bool is_unsigned,
             const Area& area, std::size_t threads = 2) {
    write(genotypes);
    const Fileset fileset({prefix});
    const Selection selection(fileset);
    double largest = 0;
    for (const PairTable<std::int64_t>& table : tables) {
      for (std::size_t at = 0; at < 16; ++at)
        largest = std::max(largest, std::abs(static_cast<double>(table[at / 4][at % 4])));
    }
    const Program program{{{0.5, bits, is_unsigned, selection.variants(), largest}},
                          [&](Index variant, double) { return tables[variant]; }};
    Team team({.threads = threads});
    Stopwatch stopwatch;
    const auto backend = cpu::make_backend(*GetParam().kernel, team, stopwatch);
    const std::size_t stride = round_up(area.columns.size(), kBlockAlignment);
    std::vector<double> sums(area.rows.size() * stride, NAN);
    backend->load(selection.view(), {&program, 1}, round_up(genotypes[0].size(), kBlockAlignment));
    backend->compute(0, {area, sums.data(), stride}, [](double) {});

    const auto code = [&](std::size_t variant, std::size_t sample) {
      return std::array{kMissing, kNoCopy, kOneCopy, kTwoCopies}[genotypes[variant][sample] + 1];
    };
    for (std::size_t row = area.rows.begin; row < area.rows.end;
         row += 1 + area.rows.size() / 150) {
      for (std::size_t column = area.columns.begin; column < area.lower_columns(row).end;
           ++column) {
        std::int64_t sum = 0;
        for (std::size_t at = 0; at < tables.size(); ++at)
          sum += tables[at][code(at, row)][code(at, column)];
        ASSERT_EQ(sums[(row - area.rows.begin) * stride + column - area.columns.begin],
                  0.5 * static_cast<double>(sum))
            << bits << " bits, at " << row << ", " << column;
      }
    }
  }

  // One or more rows are zero, as a plan's are.
  Tables random_tables(std::size_t count, int bits, bool is_unsigned) {
    const std::int64_t largest =
        ((std::int64_t{1} << (bits - 2)) - 1) / static_cast<std::int64_t>(count);
    std::uniform_int_distribution<std::int64_t> draw(is_unsigned ? 0 : -largest,
                                                     is_unsigned ? 4 * largest : largest);
    Tables tables(count);
    for (PairTable<std::int64_t>& table : tables) {
      for (auto& row : table) {
        if (random() % 4 != 0) std::ranges::generate(row, [&] { return draw(random); });
      }
      table[random() % 4] = {};
    }
    return tables;
  }

  // Small enough to be packed.
  Tables small_tables(std::size_t count) {
    Tables tables(count);
    for (PairTable<std::int64_t>& table : tables) {
      for (auto& row : table) std::ranges::generate(row, [&] { return int(random() % 21) - 10; });
      table[random() % 4] = table[random() % 4];
    }
    return tables;
  }

  // Common variants, rare ones, copies of one, and copies that each drift a little further.
  Genotypes mixed_genotypes(std::size_t samples) {
    Genotypes genotypes = random_genotypes(samples, 150, 0.3, 0.2, random);
    for (const auto& calls : random_genotypes(samples, 300, 0.0005, 0, random))
      genotypes.push_back(calls);
    genotypes.insert(genotypes.end(), 100, genotypes.front());
    for (int copy = 0; copy < 100; ++copy) {
      genotypes.push_back(genotypes.back());
      for (int change = 0; change < 40; ++change)
        genotypes.back()[random() % samples] = static_cast<std::int8_t>(random() % 3);
    }
    return genotypes;
  }

  Random random{7};
};

TEST_P(KernelTest, SumsRandomTablesExactly) {
  for (const auto& [bits, is_unsigned] :
       {std::pair(16, false), {16, true}, {32, false}, {32, true}, {64, false}}) {
    const Genotypes genotypes = random_genotypes(203, 61, 0.02, 0.1, random);
    for (const Area& area : {Area{{0, 131}, {0, 131}}, Area{{128, 203}, {0, 99}}}) {
      check(genotypes, random_tables(61, bits, is_unsigned), bits, is_unsigned, area);
    }
  }
}

TEST_P(KernelTest, SumsManyStepsOfAnyGenotypes) {
  const Genotypes genotypes = mixed_genotypes(2500);
  const Area area{{64, 2500}, {0, 64}};
  check(genotypes, random_tables(genotypes.size(), 32, false), 32, false, area, 1);
  check(genotypes, small_tables(genotypes.size()), 16, false, area, 1);
}

TEST_P(KernelTest, CutsRowsIntoStripesForManyThreads) {
  const Genotypes genotypes = random_genotypes(1000, 20, 0.1, 0.1, random);
  for (const Area& area :
       {Area{{0, 600}, {0, 600}}, Area{{192, 1000}, {0, 130}}, Area{{64, 1000}, {0, 3}}}) {
    check(genotypes, random_tables(20, 64, false), 64, false, area, 16);
  }
}

// Every leaf is as large as it can be, and all have one sign in a column.
TEST_P(KernelTest, PackedSumsDoNotOverflow) {
  Genotypes genotypes = random_genotypes(150, 400, 0.4, 0.25, random);
  genotypes.insert(genotypes.end(), 200, genotypes.front());
  Tables tables(genotypes.size());
  for (std::size_t at = 0; at < tables.size(); ++at) {
    for (unsigned code = 0; code < 4; ++code) tables[at][code].fill(code == kOneCopy ? -10 : 10);
    for (std::size_t column = 0; column < 150; column += 3) genotypes[at][column] = -1;
    for (auto& row : tables[at]) row[kMissing] = -row[kMissing];
  }
  check(genotypes, tables, 16, false, {{0, 150}, {0, 150}});
}

TEST_P(KernelTest, ReachesTheEndsOfEachRange) {
  for (const auto& [bits, is_unsigned, total] :
       std::vector<std::tuple<int, bool, std::int64_t>>{{16, true, 65535},
                                                        {16, false, -32768},
                                                        {16, false, 32767},
                                                        {32, true, 4294967295},
                                                        {32, false, -2147483648},
                                                        {64, false, std::int64_t{1} << 62}}) {
    Tables tables(2);
    for (auto& row : tables[0]) row.fill(total / 3);
    for (auto& row : tables[1]) row.fill(total - total / 3);
    check(random_genotypes(70, 2, 0.3, 0.2, random), tables, bits, is_unsigned, {{0, 70}, {0, 70}});
  }
}

TEST_P(KernelTest, GivesProductsThePortableKernelsBitsAtAnyWidthAndThreads) {
  write(random_genotypes(4300, 70, 0.05, 0.05, random));
  const Fileset fileset({prefix});
  const Selection selection(fileset);
  const std::vector<CodeValues> values(70, {1.7, 0, 0.7, -0.3});
  std::vector<double> operand(4300 * 11);
  std::ranges::generate(operand, [&] { return std::normal_distribution()(random); });
  const auto first_columns = [&](const cpu::Kernel& kernel, std::size_t columns,
                                 std::size_t threads) {
    Team team({.threads = threads});
    std::vector<double> result(4370 * columns);
    const auto multiplier = cpu::make_multiplier(kernel, selection.view(), values, team);
    multiplier->times({operand.data(), columns, 4300}, {result.data(), columns, 4370},
                      [](double) {});
    multiplier->transposed_times({operand.data(), columns, 4300}, {0, 70},
                                 {&result[4300], columns, 4370}, [](double) {});
    result.resize(4370);
    return result;
  };
  const std::vector<double> expected = first_columns(*cpu::usable_kernels().back(), 1, 1);
  for (const std::size_t columns : {1, 2, 3, 11})
    EXPECT_TRUE(first_columns(*GetParam().kernel, columns, columns) == expected);
}

INSTANTIATE_TEST_SUITE_P(Each, KernelTest, testing::ValuesIn(all_kernels()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace bedgram::test
