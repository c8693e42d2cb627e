#include "engine/stage/chunk.h"

namespace distributary {

void ChunkResults::clear() {
  runs.clear();
  events.clear();
  tallies.clear();
  misfits = {};
  lines = 0;
  written = 0;
  filtered = 0;
  ordinals.clear();
  has_state = false;
  unsent_runs.clear();
  failure.reset();
  cut.reset();
  batch.reset();
  streams.reset();
}

void Chunk::recycle() {
  static_cast<Piece&>(*this) = {};
  text.recycle();
  notes.clear();
  encoded->clear();
  results.clear();
}

void Chunk::keep_lines(uint32_t count) {
  size_t end = start;
  for (uint32_t line = 0; line < count; ++line) end = text.view().find('\n', end) + 1;
  text.end_at(text.data() + end);
}

uint64_t Chunk::line_number(uint32_t line) const {
  return input_lines.empty() ? input->lines_done() + line + 1 : input_lines[line];
}

std::string Chunk::place(uint32_t line) const { return input->name() + ':' + std::to_string(line_number(line)); }

}  // namespace distributary
