#include "engine/flow/worker.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "engine/singer/damaged_line.h"
#include "engine/singer/message_rules.h"

namespace distributary {
namespace {

constexpr Notice non_finite{"non_finite_values", "NaN or Infinity, which JSON does not have, became null", ""};

// Files that were joined with `cat` have byte-order marks in the middle.
const char* skip_blanks_and_marks(const char* at) {
  for (at = skip_blanks(at); std::memcmp(at, "\xEF\xBB\xBF", 3) == 0;) at = skip_blanks(at + 3);
  return at;
}

// Where lines end in a lone CR, a bad one must not take all that follow with it.
std::string_view up_to_lone_return(const char* at) {
  const char* end = at;
  while (*end != '\n' && (end[0] != '\r' || end[1] != '{')) ++end;
  return {at, end};
}

Json tree_of(std::string_view message) {
  std::optional<Json> tree = Json::parse(message);
  if (!tree) throw Error::data({"the message is nested too deeply", "remove the line"});
  return std::move(*tree);
}

}  // namespace

void Worker::process(Chunk& chunk) {
  chunk.notes.restart();
  chunk.encoded->clear();
  chunk.results.clear();
  chunk.results.streams = planner_.streams();
  record_.chunk = &chunk;
  record_.line = 0;
  pass_ = ++record_.epoch;
  bare_stream_ = nullptr;
  chunk.encoded->reading_at = chunk.encoded->read_to = chunk.start;
  is_tracing_ = state_.job.format == InputFormat::singer && state_.job.sink->follows_syncs();
  if (is_tracing_) tracer_.start(chunk);
  if (chunk.batch) {
    expect_bare_records(chunk.batch->source, chunk.batch->envelope);
  } else if (state_.job.format != InputFormat::singer) {
    expect_bare_records(state_.job.bare_stream, "{}");
  }

  // A failure does not stop the loop: it may rest on a wrong guess, and then the ledger needs the SCHEMAs after it.
  const std::string_view text = chunk.text.view().substr(chunk.start);
  const bool known_utf8 = is_utf8(text);
  reader_.scanner().start(text);
  for (const char* at = chunk.text.data() + chunk.start; at != chunk.text.end(); ++at, ++record_.line) {
    at = read_line(at, known_utf8);
    if (chunk.results.cut) [[unlikely]]
      break;
  }
  chunk.results.lines = record_.line;
  state_.sent.compare(chunk.results);
  chunk.encoded->seal(chunk);
}

[[gnu::always_inline]] inline const char* Worker::read_line(const char* line, bool known_utf8) {
  if (!known_utf8 && !is_utf8(rest_of_line(line))) [[unlikely]] {
    const std::string_view text = rest_of_line(line);
    Message message;
    if (bare_stream_ == nullptr) reader_.read(skip_blanks_and_marks(line), message, record_.row, record_.envelope);
    reject_damaged(explain_encoding(text), text, message.type);
    return line + text.size();
  }
  const char* at = *line == '{' ? line : skip_blanks_and_marks(line);
  while (*at != '\n' && !record_.chunk->results.cut) at = read_message(line, at);
  return at;
}

[[gnu::always_inline]] inline const char* Worker::read_message(const char* line, const char* at) {
  Message message;
  const char* end = nullptr;
  record_.chunk->encoded->reading_at = static_cast<size_t>(at - record_.chunk->text.data());
  if (bare_stream_ == nullptr) [[likely]] {
    end = reader_.read(at, message, record_.row, record_.envelope);
  } else if (*at == '{') {
    message = {MessageType::record, true, bare_stream_};
    record_.row.clear();
    end = reader_.scanner().value(at, bare_stream_->root, record_.row);
  }
  // Archives that were joined without a newline have two messages on one line.
  const char* next = end == nullptr || *end == '\n' ? end : skip_blanks_and_marks(end);
  if (next == nullptr || (*next != '\n' && *next != '{' && *end != '\r')) [[unlikely]] {
    const std::string_view text = up_to_lone_return(at);
    const Scanner::Fault fault =
        next == nullptr ? reader_.scanner().fault() : Scanner::Fault{next, "the end of the line"};
    reject_damaged(explain_syntax(text, static_cast<size_t>(at - line), fault), text, message.type);
    return skip_blanks(at + text.size());
  }
  try {
    if (message.type == MessageType::record && message.stream != nullptr && record_.row.size() != 0 &&
        record_.row.root().kind == Kind::object) [[likely]] {
      on_record(*message.stream, {at, end});
    } else {
      on_other_message(message, {at, end});
    }
  } catch (const Error& error) {
    fail(error);
  }
  if (reader_.scanner().non_finite() != non_finite_counted_) [[unlikely]]
    count_non_finite();
  // A BATCH is not dealt with until its files are.
  if (!failed() && !record_.chunk->results.batch)
    record_.chunk->encoded->read_to = static_cast<size_t>(end - record_.chunk->text.data());
  return next;
}

std::string_view Worker::rest_of_line(const char* at) const {
  const std::string_view rest(at, record_.chunk->text.end());
  return rest.substr(0, rest.find('\n'));
}

void Worker::expect_bare_records(const std::string& stream, const std::string& envelope) {
  bare_stream_ = &reader_.stream_named(stream);
  bare_envelope_.clear();
  bare_envelope_.append(envelope + '\n');
  reader_.scanner().start(bare_envelope_.view());
  Message none;
  reader_.read(bare_envelope_.data(), none, record_.row, record_.envelope);
}

void Worker::count_non_finite() {
  const uint64_t uncounted = reader_.scanner().non_finite() - non_finite_counted_;
  non_finite_counted_ += uncounted;
  if (!failed()) record_.count(non_finite, uncounted);
}

[[gnu::always_inline]] inline void Worker::on_record(const InputStream& stream, std::string_view text) {
  Route* route = route_of(stream);
  if (failed()) [[unlikely]]
    return;
  record_.scratch.clear();
  record_.chunk->encoded->reading_size = text.size();
  if (is_tracing_) tracer_.add_record(stream, record_.envelope);
  const Outcome outcome = route != nullptr ? route->push(record_) : Outcome::rejected;
  if (outcome == Outcome::written) [[likely]] {
    ++record_.chunk->results.written;
  } else if (outcome == Outcome::filtered) {
    ++record_.chunk->results.filtered;
  } else {
    reject_message(route != nullptr ? std::move(record_.problem) : explain_missing_schema(stream, MessageType::record),
                   text, stream);
  }
}

void Worker::on_other_message(const Message& message, std::string_view text) {
  if (std::optional<Problem> problem = check_message(message, record_.row, record_.envelope)) {
    return reject_damaged(std::move(*problem), text, message.type);
  }
  if (is_tracing_ && !failed()) tracer_.add_message(message, record_.envelope, text);
  if (message.type == MessageType::schema) {
    on_schema(*message.stream, text);
  } else if (message.type == MessageType::activate_version) {
    on_activation(*message.stream, text);
  } else if (message.type == MessageType::batch) {
    on_batch(message, text);
  } else {
    pass_on(message, text);
  }
}

void Worker::on_schema(const InputStream& stream, std::string_view text) {
  SchemaPtr& schema = schemas_[hash_of(text)];
  if (!schema) {
    schema = Schema::declared(tree_of(text));
    planner_.weigh(stream.name, *schema);
  }
  const bool is_repeat = routes_of(stream).schema.has_set(record_, schema);
  if (!is_repeat) replace_schema(stream, schema);
  if (failed()) return;
  route_of(stream)->declare(record_);  // Even a repeat matters if another stream has written under the same name since.
  if (!is_repeat) record_.report(Declaration{stream.name, text});
}

void Worker::on_activation(const InputStream& stream, std::string_view text) {
  const Route* route = route_of(stream);
  if (failed()) return;
  Activation activation{stream.name, tree_of(text), {}};
  activation.message.erase("type");
  activation.message.erase("stream");
  if (route != nullptr && !state_.job.sink->tables()) route->recall(activation.recalled);
  record_.report(std::move(activation));
}

void Worker::on_batch(const Message& message, std::string_view text) {
  ChunkResults& results = record_.chunk->results;
  const bool takes_batches = state_.job.sink->takes_batches();
  // Where a chunk is cut must not depend on a guess, so it is cut even if no stage turns out to apply.
  if (!takes_batches || !state_.scopes.empty()) {
    results.cut = static_cast<size_t>(text.data() - record_.chunk->text.data()) + text.size();
  }
  Route* route = route_of(*message.stream);
  std::vector<Route*> ends;
  if (failed()) return;
  if (route == nullptr) {
    reject_message(explain_missing_schema(*message.stream, message.type), text, *message.stream);
  } else if (route->leaves_records_alone(ends) && (ends.empty() || state_.job.sink->takes_batch(tree_of(text)))) {
    for (Route* end : ends) {
      ++record_.epoch;  // Another stream of the same name may have sent its own SCHEMA since.
      end->open_run(record_);
      Json forwarded = tree_of(text);
      forwarded.set("type", "BATCH");
      forwarded.set("stream", end->stream().name);
      record_.chunk->encoded->add_other(forwarded.dump());
    }
  } else {
    results.batch = batch_files(tree_of(text));
  }
}

void Worker::pass_on(const Message& message, std::string_view text) {
  if (failed()) return;
  std::string repaired;
  if (!message.usual_spelling || reader_.scanner().non_finite() != non_finite_counted_) {
    Json tree = tree_of(text);
    if (!message.usual_spelling) tree.set("type", name_of(message.type));
    text = repaired = tree.dump();
  }
  if (message.type == MessageType::unknown) record_.count(unknown_message);
  if (message.type == MessageType::state) record_.chunk->results.has_state = true;
  Encoded& encoded = *record_.chunk->encoded;
  message.type == MessageType::state ? encoded.add_state(text, *record_.envelope.find("value"))
                                     : encoded.add_other(text);
}

inline Route* Worker::route_of(const InputStream& stream) {
  if (stream.index < shortcuts_.size() && shortcuts_[stream.index].pass == pass_) [[likely]]
    return shortcuts_[stream.index].route;
  return find_route(stream);
}

Worker::Routes& Worker::routes_of(const InputStream& stream) {
  if (stream.index >= routes_.size()) {
    routes_.resize(stream.index + 1);
    shortcuts_.resize(stream.index + 1);
  }
  std::unique_ptr<Routes>& routes = routes_[stream.index];
  if (!routes) routes = std::make_unique<Routes>(Routes{{state_.schemas, stream.name}});
  return *routes;
}

Route* Worker::find_route(const InputStream& stream) {
  Routes& routes = routes_of(stream);
  const SchemaPtr& declared = routes.schema.get(record_);
  if (failed()) return nullptr;
  if (const SchemaPtr& schema = declared ? declared : state_.job.missing_schema; schema != routes.current_schema) {
    routes.current = schema && schema != SchemaLedger::lost() ? &route_under(schema, stream, routes) : nullptr;
    routes.current_schema = schema;
  }
  shortcuts_[stream.index] = {routes.current, pass_};
  return routes.current;
}

Route& Worker::route_under(const SchemaPtr& schema, const InputStream& stream, Routes& routes) {
  if (const auto known = routes.by_schema.find(schema->fingerprint()); known != routes.by_schema.end())
    return known->second;
  planner_.weigh(stream.name, *schema);
  reader_.expect_schema(stream, *schema);
  const Route route = planner_.plan({stream.name, schema, stream.name, quote(stream.name)});
  return routes.by_schema.emplace(schema->fingerprint(), route).first->second;
}

void Worker::replace_schema(const InputStream& stream, SchemaPtr schema) {
  ++record_.epoch;
  routes_of(stream).schema.set(record_, std::move(schema));
  shortcuts_[stream.index].pass = 0;
}

Problem Worker::explain_missing_schema(const InputStream& stream, MessageType type) {
  if (routes_of(stream).schema.get(record_) == SchemaLedger::lost()) {
    return {fmt::format("the SCHEMA of stream {} is unknown, as an earlier line that may have changed it was rejected",
                        quote(stream.name)),
            "repair that line, and replay it with the records that followed"};
  }
  return {fmt::format("{} for stream {}, which has had no SCHEMA", name_of(type), quote(stream.name)),
          "put the stream's SCHEMA first, or set input.missing_schema to infer"};
}

void Worker::reject_damaged(Problem problem, std::string_view text, MessageType type) {
  non_finite_counted_ = reader_.scanner().non_finite();
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (bare_stream_ != nullptr) return reject_message(std::move(problem), text, *bare_stream_);
  Suspicion suspicion = suspect(text, type);
  if (suspicion.schema && state_.job.reject_file) {
    if (suspicion.streams.empty()) {
      fail(Error::data({problem.cause + "; the line may be a SCHEMA, of a stream that it does not name",
                        "repair or remove the line: later records could otherwise pass under a stale SCHEMA"}));
    }
    for (const std::string& name : suspicion.streams) replace_schema(reader_.stream_named(name), SchemaLedger::lost());
  }
  reject({std::move(problem),
          text,
          suspicion.record,
          suspicion.anything,
          std::move(suspicion.streams),
          {},
          suspicion.schema});
}

void Worker::reject_message(Problem problem, std::string_view text, const InputStream& stream) {
  reject({.problem = std::move(problem), .text = text, .sources = {stream.name}});
}

void Worker::reject(Rejection rejection) {
  if (failed()) return;
  if (state_.job.reject_file) {
    rejection.version = version_in(bare_stream_ != nullptr ? bare_envelope_.view() : rejection.text);
    if (is_tracing_) tracer_.add_rejection(rejection);
    record_.report(std::move(rejection));
  } else {
    fail(Error::data(std::move(rejection.problem)));
  }
}

void Worker::fail(const Error& error) {
  if (!failed()) record_.chunk->results.failure = Failure{record_.line, error};
}

}  // namespace distributary
