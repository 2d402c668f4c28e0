#include "formats/line_reader.hpp"

#include <cmath>
#include <utility>

#include "io/input_file.hpp"
#include "util/strings.hpp"

namespace bedgram {

// InputFile explains a file that cannot be opened.
LineReader::LineReader(const std::string& path)
    : path_(InputFile(path).path()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error(Fault::input, "Cannot open " + path + ".");
  if (read_more() && text_.starts_with("\xEF\xBB\xBF")) start_ = 3;
}

bool LineReader::read_more() {
  constexpr unsigned kPiece = 1U << 20;
  text_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = text_.size();
  if (kept > kLongestLine) fail(kLongLineProblem);
  text_.resize(kept + kPiece);
  const int got = gzread(file_.get(), &text_[kept], kPiece);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (got < 0 || status != Z_OK) {
    throw Error(Fault::input, "Cannot read " + path_ + ": it is damaged or cut short.");
  }
  text_.resize(kept + static_cast<std::size_t>(got));
  return got > 0;
}

bool LineReader::next() {
  fields_.clear();
  while (fields_.empty()) {
    std::size_t end = text_.find('\n', start_);
    while (end == std::string::npos) {
      const std::size_t searched = text_.size() - start_;
      if (!read_more() && text_.empty()) return false;
      if (text_.size() == searched) text_ += '\n';
      end = text_.find('\n', searched);
    }
    std::string_view line = std::string_view(text_).substr(start_, end - start_);
    if (line.ends_with('\r')) line.remove_suffix(1);
    start_ = end + 1;
    ++line_;
    split_at_blanks(line, fields_);
  }
  return true;
}

double LineReader::number(std::size_t field) const {
  if (const std::optional<double> value = parse_number<double>(fields_[field])) return *value;
  if (fields_[field] == "NA") return NAN;
  fail(in_quotes(fields_[field]) + " is not a number.");
}

// R writes 100000 as 1e+05.
std::size_t LineReader::whole_number(std::size_t field) const {
  if (const auto value = parse_number<std::size_t>(fields_[field])) return *value;
  const double value = parse_number<double>(fields_[field]).value_or(-1);
  if (value >= 0 && value < 0x1p53 && value == std::floor(value))
    return static_cast<std::size_t>(value);
  fail(in_quotes(fields_[field]) + " is not a whole number.");
}

void LineReader::fail(const std::string& problem) const {
  throw Error(Fault::input, path_ + ", line " + std::to_string(line_) + ": " + problem);
}

}  // namespace bedgram
