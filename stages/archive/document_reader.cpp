#include "stages/archive/document_reader.h"

#include <utility>

#include "engine/stage/source.h"
#include "stages/archive/document_splitter.h"
#include "stages/archive/text_stream.h"

namespace distributary {
namespace {

class DocumentReader final : public FileReader {
 public:
  DocumentReader(std::unique_ptr<ByteStream> bytes, Input::Reopen reopen, size_t chunk_bytes)
      : input_(std::make_shared<Input>(bytes->name(), std::move(reopen))),
        stream_(std::move(bytes)),
        chunk_bytes_(chunk_bytes) {}

  bool next(Chunk& chunk) override {
    if (failed_ || stream_.ended()) return false;
    try {
      fill(std::chrono::steady_clock::now() + Source::patience);
    } catch (const Error& error) {
      chunk.read_failure = error;
      failed_ = true;
    }
    chunk.input = input_;
    chunk.input_bytes = stream_.take_bytes_read();
    splitter_.hand_over(chunk.text, chunk.input_lines);
    return true;
  }

 private:
  void fill(TextStream::Deadline deadline) {
    while (!stream_.ended() && splitter_.whole_bytes() < chunk_bytes_) {
      block_.clear();
      bool got_some = false;
      try {
        got_some = stream_.read(block_, chunk_bytes_, deadline);
      } catch (const Error&) {
        splitter_.add(block_.view());
        throw;
      }
      splitter_.add(block_.view());
      if (stream_.ended()) splitter_.finish();
      if (!got_some || std::chrono::steady_clock::now() >= deadline) return;
    }
  }

  std::shared_ptr<Input> input_;
  TextStream stream_;
  size_t chunk_bytes_;
  Buffer block_;
  DocumentSplitter splitter_;
  bool failed_ = false;
};

}  // namespace

std::unique_ptr<FileReader> make_document_reader(std::unique_ptr<ByteStream> bytes, Input::Reopen reopen,
                                                 size_t chunk_bytes) {
  return std::make_unique<DocumentReader>(std::move(bytes), std::move(reopen), chunk_bytes);
}

}  // namespace distributary
