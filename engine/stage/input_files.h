// The files of a source, for an output that chooses which parts of them to read.
//
// Threads: any, at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/stage/source.h"

namespace distributary {

// What shows, without opening a file, that it has not changed, or that it is the same one under another name.
struct FileStamp {
  uint64_t size = 0;
  uint64_t modified = 0;  // The times are nanoseconds, and zero where they are not kept.
  uint64_t changed = 0;
  uint64_t born = 0;
  uint64_t inode = 0;
  std::string etag = {};
  bool holds_documents = false;  // The same bytes give another text when they are read as lines.

  [[nodiscard]] bool is_unchanged_from(const FileStamp& earlier) const {
    const bool tells = size == 0 || changed != 0 || !etag.empty();
    return tells && size == earlier.size && modified == earlier.modified && changed == earlier.changed &&
           etag == earlier.etag && holds_documents == earlier.holds_documents;
  }
  [[nodiscard]] bool has_inode_of(const FileStamp& other) const {
    return born != 0 && born == other.born && inode == other.inode;
  }
  void fields(auto& visit) { visit(size, modified, changed, born, inode, etag, holds_documents); }
};

struct StampedFile {
  std::string name;  // As it was listed.
  std::string path;  // Resolved, or a URL. Empty for what cannot be read twice, such as a pipe.
  FileStamp stamp = {};
  size_t listed_at = 0;  // Only a file without a path needs it.

  void fields(auto& visit) { visit(name, path, stamp, listed_at); }
};

// Cuts one file or pipe into chunks of whole lines.
class FileReader {
 public:
  virtual ~FileReader() = default;
  // As Source::next.
  virtual bool next(Chunk& chunk) = 0;
};

class InputFiles {
 public:
  static constexpr Range whole{0, UINT64_MAX};

  virtual ~InputFiles() = default;

  [[nodiscard]] virtual InputFormat format() const = 0;
  [[nodiscard]] virtual std::vector<StampedFile> list() const = 0;
  // What is at a path now, whether or not it is among the inputs.
  [[nodiscard]] virtual std::optional<StampedFile> find(const std::string& path) const = 0;
  // Reads that part of the file's unpacked text. Each of its ends is the end of a message, or of the text.
  [[nodiscard]] virtual std::unique_ptr<FileReader> open(const StampedFile& file, Range text) const = 0;
  // Reads it in chunks of about that size, with no test of its checksums beforehand.
  [[nodiscard]] virtual std::unique_ptr<FileReader> look_into(const StampedFile& file, size_t chunk_bytes) const = 0;
};

}  // namespace distributary
