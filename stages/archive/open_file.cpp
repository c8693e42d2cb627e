#include "stages/archive/open_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "engine/io/pipe_ends.h"
#include "stages/archive/checked_stream.h"
#include "stages/archive/clipped_reader.h"
#include "stages/archive/decoder.h"
#include "stages/archive/document_reader.h"
#include "stages/archive/line_reader.h"
#include "stages/archive/range_reader.h"
#include "stages/archive/s3_stream.h"

namespace distributary {
namespace {

// A file of size zero may be one that the kernel makes up as it is read; stdin may have been read from already.
bool can_be_read_in_ranges(const File& file, const struct stat& status, bool is_stdin) {
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return false;
  if (is_stdin && lseek(file.descriptor(), 0, SEEK_CUR) != 0) return false;
  std::array<char, Decoder::magic_size> magic{};
  return Decoder::for_magic({magic.data(), file.read_at(0, magic.data(), magic.size())}) == nullptr;
}

}  // namespace

std::unique_ptr<FileReader> open_file(const InputFile& input, const std::string& name, const ReadingOptions& options) {
  const auto in_order = [&](std::unique_ptr<ByteStream> bytes, bool can_be_read_twice) {
    if (can_be_read_twice && options.checks_first) {
      bytes = stream_checked(std::move(bytes), [input, name] {
        return input.in_s3 ? stream_from_s3(*input.in_s3) : stream_file(File(input.path, O_RDONLY, 0, name));
      });
    } else if (options.checks_first) {
      bytes = stream_checked_pipe(std::move(bytes));
    }
    const auto make_reader = options.format == InputFormat::json ? make_document_reader : make_line_reader;
    return clipped(make_reader(std::move(bytes), options.chunk_bytes), options.text);
  };
  if (input.in_s3) return in_order(stream_from_s3(*input.in_s3), true);
  if (input.in_memory) return in_order(stream_memory(*input.in_memory, name), false);
  if (input.pipe) return in_order(stream_file(File::borrow(input.pipe->ends().reading.descriptor(), name)), false);
  const bool is_stdin = input.path == "-";
  // Opening a named pipe would otherwise wait for its writer, with earlier chunks held up.
  File file = is_stdin ? File::borrow(STDIN_FILENO, "stdin") : File(input.path, O_RDONLY | O_NONBLOCK, 0, name);
  const struct stat status = file.status();
  if (options.format != InputFormat::json && can_be_read_in_ranges(file, status, is_stdin))
    return make_range_reader(std::move(file), static_cast<uint64_t>(status.st_size), options.text, options.chunk_bytes);
  return in_order(stream_file(std::move(file)), !is_stdin && S_ISREG(status.st_mode));
}

}  // namespace distributary
