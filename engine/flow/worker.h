// Processes chunks: reads each message and sends each record down its route, into the chunk's encoded output.
//
// Threads: one for each thread. Its caches only ever save time; no result depends on them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/flow/planner.h"
#include "engine/flow/run_state.h"
#include "engine/flow/tracer.h"
#include "engine/singer/message_reader.h"
#include "engine/stage/chunk.h"
#include "engine/stage/record.h"

namespace distributary {

inline constexpr Notice unknown_message{
    "unknown_messages", "a message has a type that Singer does not define; only Singer output passes it on",
    "if the lines are bare records, set input.format to jsonl"};

class Worker {
 public:
  explicit Worker(RunState& state) : state_(state), planner_(state), reader_(planner_.fields()) {}

  void process(Chunk& chunk);
  // Whether it is time to replace this worker with a new one.
  [[nodiscard]] bool overgrown() const { return planner_.overgrown(); }

 private:
  // The routes of one stream of the input.
  struct Routes {
    SchemaLedger::Cursor schema;
    SchemaPtr current_schema = nullptr;
    Route* current = nullptr;
    std::unordered_map<uint64_t, Route> by_schema = {};
  };

  struct Shortcut {
    Route* route = nullptr;
    uint64_t pass = 0;  // In which it was found.
  };

  // Each returns where to go on from.
  const char* read_line(const char* line, bool known_utf8);
  const char* read_message(const char* line, const char* at);
  [[nodiscard]] std::string_view rest_of_line(const char* at) const;

  void expect_bare_records(const std::string& stream, const std::string& envelope);
  void count_non_finite();
  void on_record(const InputStream& stream, std::string_view text);
  void on_other_message(const Message& message, std::string_view text);
  void on_schema(const InputStream& stream, std::string_view text);
  void on_activation(const InputStream& stream, std::string_view text);
  void on_batch(const Message& message, std::string_view text);
  void pass_on(const Message& message, std::string_view text);

  Route* route_of(const InputStream& stream);
  Routes& routes_of(const InputStream& stream);
  Route* find_route(const InputStream& stream);
  Route& route_under(const SchemaPtr& schema, const InputStream& stream, Routes& routes);
  void replace_schema(const InputStream& stream, SchemaPtr schema);
  [[nodiscard]] Problem explain_missing_schema(const InputStream& stream, MessageType type);

  [[gnu::cold]] void reject_damaged(Problem problem, std::string_view text, MessageType type);
  [[gnu::cold]] void reject_message(Problem problem, std::string_view text, const InputStream& stream);
  void reject(Rejection rejection);
  [[gnu::cold]] void fail(const Error& error);
  [[nodiscard]] bool failed() const { return record_.chunk->results.failure.has_value(); }

  RunState& state_;
  Planner planner_;
  MessageReader reader_;
  Record record_;
  bool is_tracing_ = false;
  Tracer tracer_;
  uint64_t pass_ = 0;
  uint64_t non_finite_counted_ = 0;
  std::vector<std::unique_ptr<Routes>> routes_;      // By InputStream::index.
  std::vector<Shortcut> shortcuts_;                  // The same, and small enough to stay in the cache.
  std::unordered_map<uint64_t, SchemaPtr> schemas_;  // By the hash of their message.
  const InputStream* bare_stream_ = nullptr;         // Set when the lines are records with no message around them.
  Buffer bare_envelope_;
};

}  // namespace distributary
