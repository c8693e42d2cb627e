#include "stages/jsonl_output/jsonl_output.h"

#include <fmt/core.h>

#include <cstring>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/base/names.h"
#include "engine/io/output_file.h"
#include "engine/io/staged_folder.h"
#include "engine/json/field_map.h"
#include "engine/json/writer.h"
#include "engine/schema/fitted_schema.h"

namespace distributary {
namespace {

constexpr const char* records_ending = ".jsonl";
constexpr const char* schema_ending = ".schema.json";

// Any stream name becomes a visible file directly in the folder, and no two become the same.
std::string file_stem(std::string_view stream) {
  constexpr size_t longest_stem = 200;
  std::string stem = stream.empty() ? "%" : "";
  for (const char byte : stream) {
    const bool unsafe = static_cast<unsigned char>(byte) < ' ' || byte == '/' || byte == '\\' || byte == '%' ||
                        (byte == '.' && stem.empty());
    stem += unsafe ? fmt::format("%{:02X}", static_cast<unsigned char>(byte)) : std::string(1, byte);
  }
  return shorten_to(longest_stem, stem);
}

// A chunk's records, which seal() groups by run so that the serial part appends once for each stream.
struct GroupedLines final : Encoded {
  struct Line {
    uint32_t run;
    size_t size;
  };

  Buffer text;
  Buffer regrouped;
  std::vector<Line> lines;
  std::vector<size_t> run_ends;
  std::vector<std::pair<uint32_t, std::string>> undeclared;  // Run and member name.
  std::string last_state;

  void clear() override {
    text.recycle();
    regrouped.recycle();
    lines.clear();
    undeclared.clear();
    last_state.clear();
  }
  [[nodiscard]] size_t position() const override { return text.size(); }
  void take_back(size_t position) override {
    for (; text.size() > position; lines.pop_back()) text.end_at(text.end() - lines.back().size);
  }
  void add_state(std::string_view message, const Cell& /*value*/) override { last_state = message; }

  void seal(const Chunk& chunk) override {
    std::vector<size_t>& next_byte = run_ends;
    next_byte.assign(chunk.results.runs.size(), 0);
    for (const Line& line : lines) next_byte[line.run] += line.size;
    if (next_byte.size() <= 1) return;
    size_t start = 0;
    for (size_t& size : next_byte) start += std::exchange(size, start);
    char* const to = regrouped.reserve(text.size());
    const char* from = text.data();
    for (const Line& line : lines) {
      std::memcpy(to + next_byte[line.run], from, line.size);
      next_byte[line.run] += line.size;
      from += line.size;
    }
    regrouped.end_at(to + text.size());
    std::swap(text, regrouped);
  }
};

class EncodeLine final : public Step {
 public:
  explicit EncodeLine(SchemaPtr schema) : schema_(std::move(schema)) {
    if (schema_->knowledge() == Schema::Knowledge::inferred) return;  // Its last version fits every record.
    for (const Json::Member& property : schema_->body()["properties"].members()) declared_.insert(property.name);
  }

  Outcome apply(Record& record) override {
    auto& grouped = static_cast<GroupedLines&>(*record.chunk->encoded);
    const uint32_t run = record.route->run();
    for (const Cell& cell : Children(record.row.root())) {
      Member& member = members_.at(cell.field, [&](const Field* field) {
        return Member{schema_->knowledge() == Schema::Knowledge::inferred || declared_.contains(field->name)};
      });
      if (member.declared || (member.reported_in_epoch == record.epoch && member.reported_in_run == run)) continue;
      member = {false, run, record.epoch};
      grouped.undeclared.emplace_back(run, cell.field->name);
    }
    const size_t start = grouped.text.size();
    write_json(record.row.root(), grouped.text);
    grouped.text.append('\n');
    grouped.lines.push_back({run, grouped.text.size() - start});
    return Outcome::written;
  }

 private:
  struct Member {
    bool declared;
    uint32_t reported_in_run = 0;
    uint64_t reported_in_epoch = 0;
  };

  SchemaPtr schema_;
  std::unordered_set<std::string_view> declared_;
  FieldMap<Member> members_;
};

class JsonlOutput final : public Sink {
 public:
  explicit JsonlOutput(const OutputRequest& request) : path_(request.path.value_or("")), on_state_(request.on_state) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("STREAM.jsonl and STREAM.schema.json in {}", path_.empty() ? "the folder given with -o" : path_);
  }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<GroupedLines>(); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& schema) const override {
    return std::make_unique<EncodeLine>(schema);
  }

  void start(FileClaims& claims) override {
    if (is_standard_stream(path_))
      throw Error::configuration({"jsonl output needs a folder", "set output.path, or pass -o FOLDER"});
    claims_ = &claims;
    folder_ = std::make_unique<StagedFolder>(path_);
  }

  void admit(const Stream& stream) override {
    for (const char* ending : {records_ending, schema_ending})
      claims_->will_write_file(path_ + '/' + file_stem(stream.name) + ending, "an output");
  }

  void declare(const Stream& stream) override {
    if (stream.id >= by_id_.size()) by_id_.resize(stream.id + size_t{1});
    StreamFiles*& files = by_id_[stream.id];
    if (files == nullptr) {
      const std::string stem = file_stem(stream.name);
      files = &streams_.emplace_back(
          StreamFiles{folder_->add_file(stem + records_ending), folder_->add_file(stem + schema_ending), {}});
    }
    files->schema.add_version(stream.schema);
  }

  void write(const Chunk& chunk) override {
    const auto& grouped = static_cast<const GroupedLines&>(*chunk.encoded);
    const std::vector<Run>& runs = chunk.results.runs;
    for (size_t run = 0, start = 0; run < runs.size(); start = grouped.run_ends[run++]) {
      folder_->append(by_id_[runs[run].stream_id]->records_file,
                      grouped.text.view().substr(start, grouped.run_ends[run] - start));
    }
    for (const auto& [run, name] : grouped.undeclared) by_id_[runs[run].stream_id]->schema.add_undeclared(name);
    if (!grouped.last_state.empty()) last_state_ = grouped.last_state;
  }

  void commit() override {
    std::unordered_map<const Schema*, std::string> printed;  // Derived streams mostly share their schema.
    for (const StreamFiles& files : streams_) {
      const Schema* sole = files.schema.sole();
      std::string& text = printed[sole];
      if (text.empty() || sole == nullptr) text = files.schema.build().pretty();
      folder_->append(files.schema_file, text);
    }
    const std::optional<Json> state = Json::parse(last_state_);
    folder_->commit(state.has_value());
    if (state) on_state_((*state)["value"].dump());
  }

 private:
  struct StreamFiles {
    size_t records_file;
    size_t schema_file;
    FittedSchema schema;
  };

  std::string path_;
  OutputRequest::Text on_state_;
  FileClaims* claims_ = nullptr;
  std::unique_ptr<StagedFolder> folder_;
  std::deque<StreamFiles> streams_;
  std::vector<StreamFiles*> by_id_;
  std::string last_state_;
};

}  // namespace

std::unique_ptr<Sink> make_jsonl_output(Options& /*options*/, const OutputRequest& request) {
  return std::make_unique<JsonlOutput>(request);
}

}  // namespace distributary
