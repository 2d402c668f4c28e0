#pragma once

#include <zlib.h>

#include <memory>
#include <string>

#include "io/text_file.hpp"

namespace bedgram {

// A text file of any size, gzipped or not, one line of fields at a time.
class LineReader {
 public:
  explicit LineReader(const std::string& path);

  // Skips blank lines. False at the end.
  bool next();

  [[nodiscard]] const Fields& fields() const { return fields_; }

  // Each throws unless the field is one. "nan", "inf" and "NA" are numbers.
  [[nodiscard]] double number(std::size_t field) const;
  [[nodiscard]] std::size_t whole_number(std::size_t field) const;

  // Throws "PATH, line N: `problem`".
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  bool read_more();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string text_;
  std::size_t start_ = 0;  // of what is unread in it
  std::size_t line_ = 0;
  Fields fields_;
};

}  // namespace bedgram
