#include "io/bim.hpp"

#include "bedgram/error.hpp"
#include "util/strings.hpp"

namespace bedgram {
namespace {

constexpr std::size_t kShortColumnCount = 5;  // without the genetic distance

// "1 rs1" before the first tab is two columns, not a name with a space in it, if the columns after
// it are a number (cM) too early and an allele where the position belongs.
bool spaces_separate_too(const Fields& by_tabs) {
  return by_tabs[0].find(' ') != std::string_view::npos && parse_number<double>(by_tabs[1]) &&
         !parse_number<double>(by_tabs[3]);
}

void split_bim_line(std::string_view line, Fields& fields) {
  split_columns(line, kShortColumnCount, fields);
  if (fields.size() >= kShortColumnCount && spaces_separate_too(fields)) {
    split_at_blanks(line, fields);
  }
}

// The names that people, R and pandas give the columns.
bool is_bim_header(const Fields& fields) {
  if (fields == Fields{"0", "1", "2", "3", "4", "5"}) return true;
  return fields.size() >= kShortColumnCount && !parse_number<double>(fields[2]) &&
         is_one_of(fields[0], {"chr", "chrom", "chromosome", "v1", "x1"});
}

// With row numbers in front, the ID stands where cM belongs, and the position where an allele does.
bool has_row_name(const Fields& fields) {
  if (fields.size() <= kShortColumnCount + 1 || parse_number<double>(fields[2])) return false;
  const auto position = parse_number<double>(fields[4]);
  return position && (*position > 4 || !is_one_of(fields[2], {"na", "."}));
}

}  // namespace

BimFile::BimFile(const std::string& path, const std::function<void(std::string_view)>& on_variant)
    : file_(path) {
  Fields fields;
  bool has_genetic_distance = true;
  file_.for_each_line([&](const Line& line) {
    split_bim_line(line.text, fields);
    if (fields[0].starts_with('#') || (line_starts_.empty() && is_bim_header(fields))) return;
    if (line_starts_.empty()) has_genetic_distance = fields.size() > kShortColumnCount;
    if (fields.size() < kShortColumnCount) {
      file_.fail(line,
                 "a .bim line needs 6 columns (chromosome, ID, cM, position, two alleles), or 5 "
                 "without cM; " +
                     describe_short_line(line.text, fields));
    }
    if (has_genetic_distance && fields.size() == kShortColumnCount) {
      file_.fail(line, "earlier lines have 6 columns; " + describe_short_line(line.text, fields));
    }
    if (has_row_name(fields)) file_.fail(line, kRowNamesProblem);
    line_starts_.push_back(static_cast<std::size_t>(line.text.data() - file_.text().data()));
    ids_.add(fields[1], line.text);
    on_variant(fields[0]);
  });
  if (line_starts_.empty()) throw Error(Fault::input, path + " lists no variants.");
}

Variant BimFile::variant(std::size_t index) const {
  thread_local Fields fields;
  const std::string_view line = file_.line_at(line_starts_[index]);
  split_bim_line(line, fields);
  const std::size_t position = fields.size() > kShortColumnCount ? 3 : 2;
  // Further columns may follow after spaces, even where tabs separate the others.
  const std::string_view allele2 = fields[position + 2].substr(0, fields[position + 2].find(' '));
  return {fields[0], ids_.id(fields[1], line), fields[position], fields[position + 1], allele2};
}

}  // namespace bedgram
