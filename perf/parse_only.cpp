// The yardstick: simdjson's validating parse of every line of a file, and nothing else.
// Usage: parse_only FILE THREADS. Prints the number of documents.
#include <fcntl.h>
#include <simdjson.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr size_t block_bytes = size_t{256} << 10;
constexpr size_t longest_line = size_t{16} << 10;

std::atomic<size_t> next_block = 0;
std::atomic<size_t> documents = 0;

// As in the engine, each thread reads a range of the file and takes the lines that start in it.
void parse_blocks(int file, size_t file_size) {
  // Aligned like the file's pages, as in the engine: the kernel's copy is slower otherwise.
  alignas(64) thread_local std::array<char, block_bytes + longest_line + simdjson::SIMDJSON_PADDING> buffer;
  simdjson::dom::parser parser;
  parser.threaded = false;
  size_t parsed = 0;
  for (size_t offset = next_block++ * block_bytes; offset < file_size; offset = next_block++ * block_bytes) {
    const ssize_t count = pread(file, buffer.data(), block_bytes + longest_line, static_cast<off_t>(offset));
    if (count <= 0) throw std::runtime_error("cannot read the file");
    std::string_view lines(buffer.data(), static_cast<size_t>(count));
    lines = lines.substr(0, lines.find('\n', block_bytes));
    if (offset != 0) lines.remove_prefix(std::min(lines.find('\n'), lines.size()));
    if (lines.size() <= 1) continue;
    simdjson::dom::document_stream stream = parser.parse_many(lines.data(), lines.size(), buffer.size());
    for (const auto& document : stream) {
      if (document.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(document.error());
      ++parsed;
    }
    if (stream.truncated_bytes() != 0) throw std::runtime_error("a line is too long");
  }
  documents += parsed;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: parse_only FILE THREADS");
  const size_t file_size = std::filesystem::file_size(words[1]);
  const int file = open(words[1], O_RDONLY | O_CLOEXEC);
  {
    std::vector<std::jthread> threads(std::stoul(words[2]));
    for (std::jthread& thread : threads) thread = std::jthread(parse_blocks, file, file_size);
  }
  return std::printf("%zu\n", documents.load()) > 0 ? 0 : 1;
} catch (const std::exception& error) {
  return std::fprintf(stderr, "%s\n", error.what()) > 0 ? 1 : 2;
}
