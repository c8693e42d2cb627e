#include "stages/singer_output/singer_output.h"

#include <utility>

#include "engine/base/buffer.h"
#include "engine/io/stream_writer.h"
#include "engine/json/writer.h"
#include "engine/singer/message_line.h"
#include "engine/singer/message_rules.h"

namespace distributary {
namespace {

struct Lines final : Encoded {
  Buffer text;

  void clear() override { text.recycle(); }
  [[nodiscard]] size_t position() const override { return text.size(); }
  void take_back(size_t position) override { text.end_at(text.data() + position); }
  void add_state(std::string_view message, const Cell& /*value*/) override { add_other(message); }
  void add_other(std::string_view message) override {
    text.append(message);
    text.append('\n');
  }
};

class EncodeRecord final : public Step {
 public:
  Outcome apply(Record& record) override {
    Buffer& text = static_cast<Lines&>(*record.chunk->encoded).text;
    text.append_padded(record.route->label());
    write_json(record.row.root(), text);
    if (record.envelope.size() > 1) write_members(record.envelope.root(), text);
    text.append("}\n");
    return Outcome::written;
  }
};

class SingerOutput final : public Sink {
 public:
  explicit SingerOutput(OutputRequest request) : request_(std::move(request)), path_(request_.path.value_or("-")) {}

  [[nodiscard]] std::string describe() const override {
    return "Singer messages to " + (is_standard_stream(path_) ? "stdout" : path_);
  }
  [[nodiscard]] bool takes_batches() const override { return true; }
  // Whoever reads the output will read the batch's files, so it must not replace one.
  [[nodiscard]] bool takes_batch(const Json& message) const override {
    if (claims_ == nullptr) return true;
    for (const std::string& path : local_files_of(message)) claims_->will_read(path);
    return true;
  }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<Lines>(); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& /*schema*/) const override {
    return std::make_unique<EncodeRecord>();
  }
  [[nodiscard]] std::string label(const std::string& stream) const override {
    return message_head("RECORD", stream, R"("record":)");
  }

  void start(FileClaims& claims) override {
    if (request_.on_messages) {
      writer_ = std::make_unique<StreamWriter>(request_.on_messages);
      return;
    }
    if (!request_.path && !request_.stdout_by_default) {
      throw Error::configuration(
          {"the Singer messages have nowhere to go", "give the output a path, `-` for stdout, or set on_messages"});
    }
    claims.will_write(path_, "the output");
    if (!is_standard_stream(path_)) claims_ = &claims;
    writer_ = std::make_unique<StreamWriter>(path_);
  }

  void advance(const Chunk& chunk, size_t position) override {
    const Encoded& encoded = *chunk.encoded;
    writer_->lend(static_cast<const Lines&>(encoded).text.view().substr(written_, position - written_));
    written_ = position;
  }

  void declare(const Stream& stream) override {
    writer_->write(message_head("SCHEMA", stream.name));
    writer_->lend(std::string_view(stream.schema->text()).substr(1));
    writer_->lend("\n");
  }

  void activate(const std::string& /*source*/, const std::string& stream, const Json& message) override {
    writer_->write(message_line("ACTIVATE_VERSION", stream, message.dump()));
  }

  void write(const Chunk& chunk) override {
    advance(chunk, chunk.encoded->position());
    written_ = 0;
    writer_->flush();
  }

  void commit() override { writer_->commit(); }

 private:
  OutputRequest request_;
  std::string path_;
  FileClaims* claims_ = nullptr;  // Set if the output is a file.
  std::unique_ptr<StreamWriter> writer_;
  size_t written_ = 0;  // Of the current chunk.
};

}  // namespace

std::unique_ptr<Sink> make_singer_output(Options& /*options*/, const OutputRequest& request) {
  return std::make_unique<SingerOutput>(request);
}

}  // namespace distributary
