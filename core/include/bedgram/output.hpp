#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bedgram {

// Writing through a link keeps the data on the disk that the user chose for it.
std::string follow_links(const std::string& path);

std::string folder_of(const std::string& path);

// Throws "Cannot write PATH", with the cause in errno.
[[noreturn]] void fail_to_write(const std::string& path);

// Each throws if `size` bytes are too many: for the disk that would hold `path`, or for ulimit -f.
void require_disk_space(const std::string& path, std::size_t size);
void require_within_file_size_limit(const std::string& path, std::size_t size);

// A file that is written beside its final place, with no name or a temporary one.
class OutputFile {
 public:
  // With a `work_suffix`, that follows the name for now, and what such a file holds is kept.
  explicit OutputFile(const std::string& path, const std::string& work_suffix = "");
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Safe to call from several threads.
  void write_at(std::size_t offset, const void* data, std::size_t size) const;
  void read_at(std::size_t offset, void* target, std::size_t size) const;

  void resize(std::size_t size) const;
  [[nodiscard]] std::size_t size() const;

  // Without its holes.
  [[nodiscard]] std::size_t stored_bytes() const;

  // Whether a work file outlives this object if it never gets its name.
  void keep(bool kept) { kept_ = kept; }

 private:
  friend class OutputSet;
  void close(bool syncs);
  void publish();
  [[nodiscard]] bool is_an_unchanged_list() const;

  std::string given_path_;
  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
  bool named_ = false;  // whether `temporary_` exists
  bool kept_ = false;
};

// Text for the end of a file, in large writes.
class TextWriter {
 public:
  explicit TextWriter(const OutputFile& file, std::size_t size = 0) : file_(file), size_(size) {}

  TextWriter& operator<<(std::string_view text);

  // Returns the file's size.
  std::size_t flush();

 private:
  const OutputFile& file_;
  std::size_t size_;
  std::string waiting_;
};

// Files that replace an earlier set only when all are whole. The earlier ones go first, so a kill
// may leave part of either set, but never some of both.
class OutputSet {
 public:
  // No file may replace or delete one of the job's `inputs`.
  explicit OutputSet(std::span<const std::string> inputs = {});

  // Throws if the path leads to an input. Every function below checks that too.
  void require_no_input(const std::string& path) const;

  // Files get their names in the order in which they are added, so one that makes the others look
  // whole belongs last. `size` is what the file will grow to, if that is known.
  const OutputFile& add(const std::string& path, std::size_t size);
  void add_text(const std::string& path, std::string_view text);

  // It gets its name after all others.
  const OutputFile& add_log(const std::string& path);

  // One that the caller owns until commit().
  void include(OutputFile& file);

  // A file of an earlier run that would not match the new ones. commit() deletes it.
  void retire(const std::string& path);

  [[nodiscard]] std::vector<std::string> paths() const;

  // With `syncs`, they are on the disk before they get their names.
  void commit(bool syncs = false);

 private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> inputs_;  // by device and inode
  std::list<OutputFile> own_;
  std::vector<OutputFile*> files_;
  const OutputFile* log_ = nullptr;
  std::vector<std::string> retired_;
};

}  // namespace bedgram
