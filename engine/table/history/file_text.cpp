#include "engine/table/history/file_text.h"

#include <algorithm>
#include <memory>

#include "engine/base/hash.h"

namespace distributary {
namespace {

constexpr size_t glance_bytes = size_t{4} << 10;
constexpr size_t block_bytes = size_t{256} << 10;

}  // namespace

Error replaced_while_read(const std::string& name) {
  return Error::data({"the file was moved or rewritten while this run was under way", "run again", name});
}

bool require_same_file(const InputFiles& files, const StampedFile& file) {
  if (file.path.empty() || file.path.front() != '/')
    return true;  // Reading an object that was replaced fails by itself.
  const FileStamp now = files.find(file.path).value_or(StampedFile()).stamp;
  if (now.inode != file.stamp.inode || now.born != file.stamp.born) throw replaced_while_read(file.name);
  return now.is_unchanged_from(file.stamp);
}

std::optional<Error> read_text(const InputFiles& files, const StampedFile& file, size_t chunk_bytes,
                               const std::function<bool(std::string_view)>& take) {
  Chunk chunk;
  uint64_t lines = 0;
  std::unique_ptr<FileReader> reader;
  while (!chunk.read_failure) {
    static_cast<Piece&>(chunk) = {};
    chunk.text.clear();
    try {
      if (!reader) reader = files.look_into(file, chunk_bytes);
      if (!reader->next(chunk)) return std::nullopt;
      if (chunk.range) chunk.input->load(chunk, *chunk.range);
    } catch (const Error& error) {
      chunk.read_failure = error;
    }
    const std::string_view text = chunk.text.view().substr(chunk.start);
    if (!take(text)) return std::nullopt;
    lines += static_cast<uint64_t>(std::ranges::count(text, '\n'));
  }
  const uint64_t line = chunk.input_lines.empty() ? lines + 1 : chunk.input_lines.back();
  return chunk.read_failure->at(chunk.input ? file.name + ':' + std::to_string(line) : "");
}

FileStart FileStart::of(const InputFiles& files, const StampedFile& file) {
  FileStart start;
  TextPoint point;
  start.failure = read_text(files, file, glance_bytes, [&](std::string_view text) {
    std::string_view rest = text;
    const bool has_record = take_record(rest, files.format()).has_value();
    point = point.after(text.substr(0, text.size() - rest.size()));
    if (has_record) start.first_prefix = short_hash(point);
    return !has_record;
  });
  return start;
}

FileText FileText::of(const InputFiles& files, const StampedFile& file, const std::vector<uint64_t>& lengths) {
  FileText whole;
  TextPoint point;
  auto length = lengths.begin();
  const auto advance = [&](std::string_view text) {
    for (; length != lengths.end() && *length <= point.bytes + text.size(); ++length) {
      const size_t count = *length - point.bytes;
      point = whole.points.emplace_back(point.after(text.substr(0, count)));
      text.remove_prefix(count);
    }
    point = point.after(text);
  };
  whole.failure = read_text(files, file, block_bytes, [&](std::string_view text) {
    whole.outline.extend(point, text, files.format());
    const std::string_view filled = without_final_blanks(text);
    advance(filled);
    if (!filled.empty()) whole.end = point;
    advance(text.substr(filled.size()));
    return true;
  });
  return whole;
}

bool FileText::passes(const TextPoint& point) const {
  const auto found = std::ranges::lower_bound(points, point.bytes, {}, &TextPoint::bytes);
  return point.bytes == 0 || (found != points.end() && *found == point);
}

bool starts_with(const InputFiles& files, const StampedFile& file, const TextPoint& point) {
  TextPoint reached;
  const std::optional<Error> failure = read_text(files, file, block_bytes, [&](std::string_view text) {
    reached = reached.after(text.substr(0, point.bytes - reached.bytes));
    return reached.bytes < point.bytes;
  });
  if (failure) throw Error(*failure);
  return reached == point;
}

bool holds_an_end_of(const InputFiles& files, const StampedFile& file, const TextOutline& other) {
  bool holds = false;
  const std::optional<Error> failure = read_text(files, file, block_bytes, [&](std::string_view text) {
    while (const std::optional<std::string_view> record = holds ? std::nullopt : take_record(text, files.format())) {
      const uint64_t hash = hash_of(*record);
      holds = hash == other.first_record || hash == other.last_record;
    }
    return !holds;
  });
  if (failure) throw Error(*failure);
  return holds;
}

}  // namespace distributary
