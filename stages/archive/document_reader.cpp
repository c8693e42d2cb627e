#include "stages/archive/document_reader.h"

#include <utility>

#include "stages/archive/document_splitter.h"
#include "stages/archive/in_order_reader.h"

namespace distributary {
namespace {

class DocumentReader final : public InOrderReader {
 public:
  using InOrderReader::InOrderReader;

 private:
  void hand_over(Chunk& chunk) override { splitter_.hand_over(chunk.text, chunk.input_lines); }

  void fill(TextStream::Deadline deadline) override {
    while (!stream.ended() && splitter_.whole_bytes() < chunk_bytes) {
      block_.clear();
      bool got_some = false;
      try {
        got_some = stream.read(block_, chunk_bytes, deadline);
      } catch (const Error&) {
        splitter_.add(block_.view());
        throw;
      }
      splitter_.add(block_.view());
      if (stream.ended()) splitter_.finish();
      if (!got_some || std::chrono::steady_clock::now() >= deadline) return;
    }
  }

  Buffer block_;
  DocumentSplitter splitter_;
};

}  // namespace

std::unique_ptr<FileReader> make_document_reader(std::unique_ptr<ByteStream> bytes, size_t chunk_bytes) {
  return std::make_unique<DocumentReader>(std::move(bytes), chunk_bytes);
}

}  // namespace distributary
