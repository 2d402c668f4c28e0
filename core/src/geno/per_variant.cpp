#include "bedgram/per_variant.hpp"

#include <cmath>

#include "geno/alignment.hpp"
#include "io/text_file.hpp"
#include "util/strings.hpp"

namespace bedgram {
namespace {

constexpr std::size_t kNoColumn = ~std::size_t{0};

// Fixed-point tables could not hold the weight of a rarer allele beside the others.
constexpr double kRarest = 1e-9;

// Each returns what is wrong with a number, or nothing. NaN stands for no number.
const char* frequency_problem(double value) {
  if (value < 0 || value > 1) return "a frequency must be from 0 to 1";
  const double maf = std::min(value, 1 - value);
  return maf > 0 && maf < kRarest ? "a frequency must be 0, 1, or at least 1e-9 from both"
                                  : nullptr;
}

const char* weight_problem(double value) {
  return value < 0 || std::isinf(value) ? "a weight must be finite and not negative" : nullptr;
}

using Problem = const char* (*)(double);

PerVariant align(const Fileset& fileset, std::span<const Variant> listed,
                 std::span<const double> values, const std::string& source, Problem problem) {
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (problem(values[at]) == nullptr) continue;
    throw Error(Fault::usage, source + " has " + short_number(values[at]) + " for " +
                                  in_quotes(listed[at].id) + ", but " + problem(values[at]) + ".");
  }
  const Alignment alignment(fileset.variants(all_indices(fileset.variant_count())), listed);
  alignment.require_some(source, fileset.name());
  PerVariant result{{},
                    {alignment.describe(source, fileset.name())},
                    alignment.warnings(source, fileset.name(), "The rest are left out.")};
  for (const Alignment::Match match : alignment.matches) {
    const double value = match.found() ? values[match.place] : NAN;
    result.values.push_back(match.kind == Alignment::Kind::swapped ? 1 - value : value);
  }
  return result;
}

struct Layout {
  std::size_t id = 0;
  std::size_t allele = kNoColumn;  // the one whose frequency is given
  std::size_t other_allele = kNoColumn;
  std::size_t value = kNoColumn;
  std::size_t width = 0;
};

std::size_t find_column(const Fields& header, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (std::size_t at = 0; at < header.size(); ++at) {
      if (lower_case(header[at].substr(header[at].starts_with('#') ? 1 : 0)) == name) return at;
    }
  }
  return kNoColumn;
}

// plink's and GCTA's .frq call the frequency of A1 "MAF" and "AF". In other tables, these need
// not be their A1's.
std::optional<Layout> frequency_header(const Fields& fields) {
  Layout layout{.id = find_column(fields, {"id", "snp", "rsid"}), .width = fields.size()};
  if (layout.id == kNoColumn) return std::nullopt;
  layout.value = find_column(fields, {"alt_freqs", "alt1_freq"});
  if (layout.value != kNoColumn) {
    layout.allele = find_column(fields, {"alt", "alt1"});
    layout.other_allele = find_column(fields, {"ref"});
  } else {
    layout.value = find_column(fields, {"freq", "frq", "a1_freq", "af1"});
    if (layout.value == kNoColumn && find_column(fields, {"nchrobs"}) != kNoColumn) {
      layout.value = find_column(fields, {"maf", "af"});
    }
    layout.allele = find_column(fields, {"a1", "allele1", "allele"});
    layout.other_allele = find_column(fields, {"a2", "allele2"});
  }
  if (layout.allele == kNoColumn) layout.value = kNoColumn;
  return layout;
}

std::optional<Layout> weight_header(const Fields& fields) {
  const std::size_t id = find_column(fields, {"id", "snp", "rsid", "predictor", "marker"});
  if (id == kNoColumn) return std::nullopt;
  const std::size_t value = find_column(fields, {"weight", "weights"});
  const bool is_a_map = find_column(fields, {"chr", "chrom", "chromosome", "pos", "position", "bp",
                                             "cm"}) != kNoColumn;
  return Layout{.id = id,
                .value = value == kNoColumn && fields.size() == 2 && !is_a_map ? 1 - id : value,
                .width = fields.size()};
}

struct TableKind {
  std::optional<Layout> (*read_header)(const Fields&);
  Layout plain;  // with no header
  const char* expected;
  Problem problem;
};

// A comma or a semicolon that alone splits the first line into words; or else a blank.
char separator_of(std::string_view line) {
  Fields fields;
  for (const char separator : {';', ','}) {
    split_at(separator, line, fields);
    const auto is_word = [](std::string_view field) {
      return field.find_first_of(" \t") == std::string_view::npos;
    };
    if (fields.size() > 1 && std::ranges::all_of(fields, is_word)) return separator;
  }
  return ' ';
}

// A variant with several ALT alleles has no one frequency.
double value_in(std::string_view field, bool has_several_alleles, const TextFile& file,
                const Line& line, Problem problem) {
  if (has_several_alleles || is_one_of(field, {"na", "nan", ".", ""})) return NAN;
  const std::optional<double> value = parse_number<double>(field);
  if (!value) file.fail(line, in_quotes(field) + " is not a number.");
  if (problem(*value) != nullptr) {
    file.fail(line, "it has " + std::string(field) + ", but " + problem(*value) + ".");
  }
  return *value;
}

void fit_to_header(Fields& fields, std::size_t width, bool has_header, const TableKind& kind,
                   const TextFile& file, const Line& line) {
  // R's write.table() gives row names no header.
  if (has_header && fields.size() == width + 1) fields.erase(fields.begin());
  if (fields.size() > width) {
    file.fail(line, "it has " + counted(fields.size(), "column") +
                        ", and no header that names them all. Expected " + kind.expected + ".");
  }
  if (fields.size() < width) {
    file.fail(line, "expected " + (has_header ? counted(width, "column") : kind.expected) + "; " +
                        describe_short_line(line.text, fields));
  }
}

PerVariant read_table(const Fileset& fileset, const std::string& path, const TableKind& kind) {
  const TextFile file(path);
  std::vector<Variant> listed;
  std::vector<double> values;
  std::optional<Layout> header;
  char separator = ' ';
  Fields fields;
  file.for_each_line([&](const Line& line) {
    const Layout layout = header.value_or(kind.plain);
    if (!header && values.empty()) separator = separator_of(line.text);
    separator == ' ' ? split_columns(line.text, layout.width, fields)
                     : split_at(separator, line.text, fields);
    if (!header && values.empty() && (header = kind.read_header(fields))) {
      if (header->value != kNoColumn) return;
      if (fields[0].starts_with('#') && fields[0] != "#CHROM") return header.reset();
      file.fail(line, std::string("the header lacks a column. Expected ") + kind.expected + ".");
    }
    // Files that were joined with cat repeat their header.
    if (fields[0].starts_with('#') || (header && kind.read_header(fields))) return;
    fit_to_header(fields, layout.width, header.has_value(), kind, file, line);
    const auto field = [&](std::size_t at) { return at == kNoColumn ? "" : fields[at]; };
    listed.push_back({.id = field(layout.id),
                      .allele1 = field(layout.allele),
                      .allele2 = field(layout.other_allele)});
    values.push_back(value_in(field(layout.value),
                              field(layout.allele).find(',') != std::string_view::npos, file, line,
                              kind.problem));
  });
  return align(fileset, listed, values, path, kind.problem);
}

}  // namespace

PerVariant align_frequencies(const Fileset& fileset, std::span<const Variant> listed,
                             std::span<const double> frequencies, const std::string& source) {
  return align(fileset, listed, frequencies, source, frequency_problem);
}

PerVariant align_weights(const Fileset& fileset, std::span<const Variant> listed,
                         std::span<const double> weights, const std::string& source) {
  return align(fileset, listed, weights, source, weight_problem);
}

PerVariant read_frequencies(const Fileset& fileset, const std::string& path) {
  return read_table(fileset, path,
                    {frequency_header,
                     {.allele = 1, .value = 2, .width = 3},
                     "plink2's .afreq, plink's .frq, or an ID, an allele and its frequency",
                     frequency_problem});
}

PerVariant read_weights(const Fileset& fileset, const std::string& path) {
  return read_table(
      fileset, path,
      {weight_header, {.value = 1, .width = 2}, "an ID and a weight", weight_problem});
}

}  // namespace bedgram
