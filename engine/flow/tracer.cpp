#include "engine/flow/tracer.h"

#include <utility>

namespace distributary {

void Tracer::start(Chunk& chunk) {
  encoded_ = chunk.encoded.get();
  encoded_->trace.clear();
  streams_.clear();
  is_batch_ = chunk.batch != nullptr;
  may_open_input_ = true;
  first_open_ = 0;
}

void Tracer::add(TraceEntry::Sort sort, std::string source, int64_t version) {
  encoded_->trace.push_back({sort, std::move(source), encoded_->reading_at, encoded_->reading_at, version});
  streams_.push_back(nullptr);
  may_open_input_ = may_open_input_ && sort == TraceEntry::Sort::schema;
  if (!encoded_->trace.back().has_records()) first_open_ = streams_.size();
}

void Tracer::add_record(const InputStream& stream, const Row& envelope) {
  const int64_t version = envelope.size() > 1 ? version_of(version_.find(envelope)) : no_version;
  if (stream.index >= latest_.size()) latest_.resize(stream.index + 1);
  size_t& latest = latest_[stream.index];
  std::vector<TraceEntry>& trace = encoded_->trace;
  if (latest < first_open_ || latest >= trace.size() || streams_[latest] != &stream ||
      trace[latest].version != version) {
    latest = trace.size();
    add(is_batch_ ? TraceEntry::Sort::batch_records : TraceEntry::Sort::records, stream.name, version);
    streams_.back() = &stream;
  }
  trace[latest].last = encoded_->reading_at;
  ++trace[latest].records;
}

void Tracer::add_message(const Message& message, const Row& envelope, std::string_view text) {
  if (message.type == MessageType::schema) {
    add(TraceEntry::Sort::schema, message.stream->name);
  } else if (message.type == MessageType::activate_version) {
    add(TraceEntry::Sort::activation, message.stream->name, version_of(version_.find(envelope)));
  } else if (message.type == MessageType::state) {
    add(TraceEntry::Sort::state, std::string(may_open_input_ ? text : ""));
  }
}

void Tracer::add_rejection(const Rejection& rejection) {
  if (!rejection.may_be_record) return;
  if (rejection.sources.empty()) add(TraceEntry::Sort::rejection, "");
  for (const std::string& source : rejection.sources) add(TraceEntry::Sort::rejection, source);
}

}  // namespace distributary
