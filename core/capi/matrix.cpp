#include <cmath>
#include <memory>

#include "bedgram.h"
#include "bedgram/grm.hpp"
#include "bedgram/products.hpp"
#include "model/conventions.hpp"
#include "status.hpp"
#include "util/resources.hpp"
#include "util/strings.hpp"

using namespace bedgram;
using capi::require;
using capi::status_of;

struct bedgram_matrix {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<const Fileset> fileset;
  Indices samples;
  Indices variants;
  std::optional<Scaling> scaling;
  GrmOptions options;
  Context context;

  [[nodiscard]] View view() const { return {fileset.get(), samples, variants}; }

  [[nodiscard]] CodedMatrix coded() const {
    return scaling ? CodedMatrix{view(), scaling->centers, scaling->scales, 0}
                   : CodedMatrix{view(), {}, {}, NAN};
  }
};

namespace {

template <typename Value>
Value* given(Value* pointer) {
  require(pointer != nullptr, "A pointer that is needed is null.");
  return pointer;
}

std::size_t size_from(std::int64_t size) {
  require(size >= 0, "A size or position is negative.");
  return static_cast<std::size_t>(size);
}

template <typename Value>
Columns<Value> columns_from(Value* data, std::size_t rows, std::size_t count, std::int64_t stride) {
  require(size_from(stride) >= rows, "A stride is less than the length of a column.");
  return {rows * count > 0 ? given(data) : data, count, size_from(stride)};
}

template <typename Value>
std::vector<Value> picked(const std::vector<Value>& all, const std::int64_t* positions,
                          std::int64_t count) {
  if (positions == nullptr) return all;
  require(size_from(count) <= kMaxCount, "A selection is longer than bedgram's limit.");
  std::vector<Value> some;
  for (const std::int64_t position : std::span(positions, size_from(count))) {
    require(size_from(position) < all.size(), "A position is beyond the last sample or variant.");
    some.push_back(all[size_from(position)]);
  }
  return some;
}

template <typename Number>
Number number_from(std::string_view text) {
  const std::optional<Number> number = parse_number<Number>(text);
  if (!number)
    throw Error(Fault::usage, in_quotes(text) + " is not a number of the kind that is needed.");
  return *number;
}

using Text = const std::string&;
using Setter = void (*)(bedgram_matrix&, Text);

constexpr std::array<Named<Setter>, 15> kOptions{{
    {"threads",
     [](bedgram_matrix& of, Text text) { of.context.threads = number_from<std::size_t>(text); }},
    {"memory", [](bedgram_matrix& of, Text text) { of.context.memory = parse_memory(text); }},
    {"device", [](bedgram_matrix& of, Text text) { of.context.device = parse_device(text); }},
    {"method",
     [](bedgram_matrix& of, Text text) { of.options.method = find_estimator(text).name; }},
    {"missing",
     [](bedgram_matrix& of, Text text) { of.options.missing = parse_missing_rule(text); }},
    {"like", [](bedgram_matrix& of, Text text) { of.options.like = Rules({.like = text}).name; }},
    {"precision",
     [](bedgram_matrix& of, Text text) { of.options.precision = parse_precision(text); }},
    {"autosomes",
     [](bedgram_matrix& of, Text text) { of.options.autosomes = number_from<int>(text); }},
    {"maf", [](bedgram_matrix& of, Text text) { of.options.min_maf = number_from<double>(text); }},
    {"max-maf",
     [](bedgram_matrix& of, Text text) { of.options.max_maf = number_from<double>(text); }},
    {"geno", [](bedgram_matrix& of,
                Text text) { of.options.max_missing_rate = number_from<double>(text); }},
    {"read-freq",
     [](bedgram_matrix& of, Text text) {
       of.options.frequencies =
           read_per_variant(Quantity::frequency, *of.fileset, text, of.context);
     }},
    {"weights",
     [](bedgram_matrix& of, Text text) {
       of.options.weights = read_per_variant(Quantity::weight, *of.fileset, text, of.context);
     }},
    {"nonfounders",
     [](bedgram_matrix& of, Text text) { of.options.nonfounders = number_from<int>(text) != 0; }},
    {"blend", [](bedgram_matrix& of, Text text) { of.options.blend = number_from<double>(text); }},
}};

std::string_view field_of(const bedgram_matrix& matrix, int field, std::size_t position) {
  require(field >= BEDGRAM_FID && field <= BEDGRAM_ALLELE2, "There is no such field.");
  const Indices& all = field <= BEDGRAM_IID ? matrix.samples : matrix.variants;
  require(position < all.size(), "A position is beyond the last sample or variant.");
  if (field <= BEDGRAM_IID) {
    const Sample& sample = matrix.fileset->samples()[all[position]];
    return field == BEDGRAM_FID ? sample.fid : sample.iid;
  }
  const Variant variant = matrix.fileset->variant(all[position]);
  return std::array{variant.chromosome, variant.id, variant.position, variant.allele1,
                    variant.allele2}[static_cast<std::size_t>(field - BEDGRAM_CHROMOSOME)];
}

void copy_counts(const std::vector<Counts>& all, std::int64_t* target) {
  for (const Counts& counts : all) {
    target = std::ranges::copy(
                 std::array{counts.no_copy, counts.one_copy, counts.two_copies, counts.missing},
                 given(target))
                 .out;
  }
}

}  // namespace

int bedgram_open(const char* const* paths, std::int64_t path_count, bedgram_matrix** matrix) {
  return status_of([&] {
    *given(matrix) = nullptr;
    std::vector<std::string> names;
    for (const char* path : std::span(given(paths), size_from(path_count)))
      names.emplace_back(given(path));
    const auto fileset = std::make_shared<const Fileset>(names);
    *matrix = new bedgram_matrix{fileset, all_indices(fileset->samples().size()),
                                 all_indices(fileset->variant_count())};
  });
}

int bedgram_select(const bedgram_matrix* matrix, const std::int64_t* samples,
                   std::int64_t sample_count, const std::int64_t* variants,
                   std::int64_t variant_count, bedgram_matrix** selected) {
  return status_of([&] {
    *given(selected) = nullptr;
    auto some = std::make_unique<bedgram_matrix>(*given(matrix));
    some->samples = picked(matrix->samples, samples, sample_count);
    some->variants = picked(matrix->variants, variants, variant_count);
    if (matrix->scaling) {
      some->scaling = {picked(matrix->scaling->centers, variants, variant_count),
                       picked(matrix->scaling->scales, variants, variant_count)};
    }
    *selected = some.release();
  });
}

void bedgram_close(bedgram_matrix* matrix) { delete matrix; }

int bedgram_size(const bedgram_matrix* matrix, std::int64_t* samples, std::int64_t* variants) {
  return status_of([&] {
    *given(samples) = std::ssize(given(matrix)->samples);
    *given(variants) = std::ssize(matrix->variants);
  });
}

int bedgram_text(const bedgram_matrix* matrix, int field, std::int64_t position, char* text,
                 std::int64_t capacity, std::int64_t* length) {
  return status_of([&] {
    const std::string_view whole = field_of(*given(matrix), field, size_from(position));
    if (length != nullptr) *length = std::ssize(whole);
    if (size_from(capacity) > 0) text[whole.copy(given(text), size_from(capacity) - 1)] = '\0';
  });
}

int bedgram_set(bedgram_matrix* matrix, const char* option, const char* value) {
  return status_of([&] {
    find_named(kOptions, given(option), "The option").value(*given(matrix), given(value));
  });
}

int bedgram_variant_counts(const bedgram_matrix* matrix, std::int64_t* counts) {
  return status_of([&] {
    const View view = given(matrix)->view();
    copy_counts(count_by_variant(view, matrix->context), counts);
  });
}

int bedgram_sample_counts(const bedgram_matrix* matrix, std::int64_t* counts) {
  return status_of([&] {
    const View view = given(matrix)->view();
    copy_counts(count_by_sample(view, matrix->context), counts);
  });
}

int bedgram_scale(bedgram_matrix* matrix, const double* centers, const double* scales) {
  return status_of([&] {
    const std::size_t count = given(matrix)->variants.size();
    Scaling scaling;
    if (centers == nullptr || scales == nullptr) {
      scaling = Scaling::standard(count_by_variant(matrix->view(), matrix->context));
    }
    if (centers != nullptr) scaling.centers.assign(centers, centers + count);
    if (scales != nullptr) scaling.scales.assign(scales, scales + count);
    matrix->scaling = std::move(scaling);
  });
}

int bedgram_scaling(const bedgram_matrix* matrix, double* centers, double* scales) {
  return status_of([&] {
    for (std::size_t at = 0; at < given(matrix)->variants.size(); ++at) {
      given(centers)[at] = matrix->scaling ? matrix->scaling->centers[at] : 0;
      given(scales)[at] = matrix->scaling ? matrix->scaling->scales[at] : 1;
    }
  });
}

int bedgram_expand(const bedgram_matrix* matrix, double* result, std::int64_t stride) {
  return status_of([&] {
    const CodedMatrix coded = given(matrix)->coded();
    expand(coded, columns_from(result, matrix->samples.size(), matrix->variants.size(), stride),
           matrix->context);
  });
}

int bedgram_multiply(const bedgram_matrix* matrix, int transposed, const double* operand,
                     std::int64_t columns, std::int64_t operand_stride, double* result,
                     std::int64_t result_stride) {
  return status_of([&] {
    const Factor left{given(matrix)->coded(), 0, transposed != 0};
    const std::size_t inner = left.column_count();
    multiply(left, {columns_from(operand, inner, size_from(columns), operand_stride), inner},
             columns_from(result, left.row_count(), size_from(columns), result_stride),
             matrix->context);
  });
}

int bedgram_grm(const bedgram_matrix* matrix, double* result) {
  return status_of([&] {
    Selection selection(*given(matrix)->fileset);
    selection.pick_samples(matrix->samples);
    selection.pick_variants(matrix->variants);
    MatrixSink sink({given(result)});
    const GrmReport report = compute_grm(selection, matrix->options, matrix->context, sink);
    std::string& text = capi::last_report();
    text.clear();
    for (const std::string& line : report.summary) text += line + "\n";
    for (const std::string& line : report.warnings) text += "Warning: " + line + "\n";
  });
}
