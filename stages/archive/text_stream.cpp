#include "stages/archive/text_stream.h"

#include "engine/base/profiler.h"

namespace distributary {

bool TextStream::read(Buffer& text, size_t room, Deadline deadline) {
  if (!format_known_) return read_magic(text, deadline);
  if (decoder_) return decode_some(text, room, deadline);
  const bool got_some = read_some(text, room, deadline);
  text_ended_ = file_ended_;
  return got_some;
}

bool TextStream::read_magic(Buffer& text, Deadline deadline) {
  if (!read_some(stored_, Decoder::magic_size - stored_.size(), deadline)) return false;
  if (stored_.size() < Decoder::magic_size && !file_ended_) return true;
  format_known_ = true;
  decoder_ = Decoder::for_magic(stored_.view());
  if (decoder_) {
    undecoded_ = stored_.view();
  } else {
    text.append(stored_.view());
  }
  return true;
}

bool TextStream::decode_some(Buffer& text, size_t room, Deadline deadline) {
  const Activity activity("decompress");
  const size_t size_before = text.size();
  const size_t undecoded_before = undecoded_.size();
  decoder_->decode(undecoded_, text, room);
  if (text.size() != size_before || undecoded_.size() != undecoded_before || !undecoded_.empty()) return true;
  if (file_ended_) {
    decoder_->finish();
    text_ended_ = true;
    return true;
  }
  constexpr size_t stored_block = size_t{128} << 10;
  stored_.clear();
  const bool got_some = read_some(stored_, stored_block, deadline);
  undecoded_ = stored_.view();
  return got_some;
}

bool TextStream::read_some(Buffer& into, size_t room, Deadline deadline) {
  if (file_ended_) return true;
  if (!file_->readable_by(deadline)) return false;
  const size_t count = file_->read(into.reserve(room), room);
  into.end_at(into.end() + count);
  bytes_read_ += count;
  file_ended_ = count == 0;
  return true;
}

}  // namespace distributary
