#include "io/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "bedgram/error.hpp"
#include "bedgram/text.hpp"
#include "io/input_file.hpp"
#include "util/strings.hpp"

namespace bedgram {
namespace {

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

// PowerShell and Excel's "Unicode text" write UTF-16.
std::string from_utf16(std::string& bytes, const std::string& path) {
  std::string text(bytes.size() * 2, '\0');
  char* source = bytes.data();
  char* target = text.data();
  std::size_t source_left = bytes.size();
  std::size_t target_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &source, &source_left, &target, &target_left);
    iconv_close(converter);
  }
  if (source_left > 0) {
    throw Error(Fault::input, path + " cannot be read as UTF-16 text. Save it as UTF-8.");
  }
  text.resize(text.size() - target_left);
  return text;
}

// Looks at each piece as it comes, so that a huge binary file is refused at once.
std::string read_text(const std::string& path) {
  constexpr std::size_t kPiece = std::size_t{1} << 16;
  const InputFile file(path);
  std::string text;
  std::size_t line_start = 0;
  for (std::size_t start = 0; file.append_to(text, kPiece) > 0; start = text.size()) {
    if (text.starts_with("\x1F\x8B")) {
      throw Error(Fault::input, path + " is gzipped. Decompress it first.");
    }
    if (!is_utf16(text) && text.find('\0', start) != std::string::npos) {
      throw Error(Fault::input, path + " is not a text file: it holds zero bytes.");
    }
    const std::size_t line_end = std::string_view(text).substr(start).find_last_of("\r\n");
    if (line_end != std::string_view::npos) line_start = start + line_end;
    if (text.size() - line_start > kLongestLine)
      throw Error(Fault::input, path + ": " + kLongLineProblem);
    if (start == 0) text.reserve(std::min(file.size(), 4 * kLongestLine) + kPiece);
  }
  return is_utf16(text) ? from_utf16(text, path) : text;
}

// Files joined with cat have a byte order mark at the start of later lines too.
void normalize_lines(std::string& text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.find('\r') == std::string::npos && text.find(kByteOrderMark) == std::string::npos) {
    return;
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with(kByteOrderMark) && (kept == 0 || text[kept - 1] == '\n')) {
      at += kByteOrderMark.size() - 1;
    } else if (!rest.starts_with("\r\n")) {
      text[kept++] = rest.front() == '\r' ? '\n' : rest.front();
    }
  }
  text.resize(kept);
}

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

}  // namespace

TextFile::TextFile(std::string path) : path_(std::move(path)), text_(read_text(path_)) {
  normalize_lines(text_);
}

void TextFile::fail(const Line& line, const std::string& problem) const {
  throw Error(Fault::input, path_ + ", line " + std::to_string(line.number) + ": " + problem);
}

void split_at_blanks(std::string_view line, Fields& fields) {
  fields.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t start = at;
    if (line[at] == '"') {
      const std::size_t close = line.find_first_of("\"\t", at + 1);
      if (close != std::string_view::npos && line[close] == '"') at = close;
    }
    while (at < line.size() && !is_blank(line[at])) ++at;
    if (at > start) fields.push_back(unquoted(line.substr(start, at - start)));
  }
}

void split_at(char separator, std::string_view line, Fields& fields) {
  fields.clear();
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find(separator, start), line.size());
    fields.push_back(unquoted(trimmed(line.substr(start, end - start))));
    start = end + 1;
  }
}

void split_columns(std::string_view line, std::size_t needed, Fields& fields) {
  split_at_blanks(line, fields);
  if (fields.size() >= needed && line.find(' ') == std::string_view::npos) return;

  Fields by_tabs;
  split_at('\t', line, by_tabs);
  // An empty field is padding, unless the line is too short without it.
  const auto filled = static_cast<std::size_t>(
      std::ranges::count_if(by_tabs, [](std::string_view field) { return !field.empty(); }));
  if (filled >= needed) std::erase(by_tabs, std::string_view{});
  if (by_tabs.size() >= needed && filled > 1) fields = std::move(by_tabs);
}

std::string describe_short_line(std::string_view line, const Fields& fields) {
  std::string text = "found " + counted(fields.size(), "column") + " in " + in_quotes(line) + ".";
  if (line.find_first_of(",;") != std::string_view::npos) {
    text += " Columns must be separated by tabs or spaces.";
  }
  return text;
}

}  // namespace bedgram
