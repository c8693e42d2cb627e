#include "stages/add_time/from_value.h"

#include <fmt/core.h>

#include <chrono>
#include <unordered_map>
#include <utility>

#include "engine/json/strings.h"
#include "engine/stage/count_ledger.h"
#include "stages/add_time/time_reader.h"

namespace distributary {
namespace {

enum class Mode : uint8_t { fixed_time, incremental_time, upload_time };
const std::vector<std::string> mode_names{"fixed_time", "incremental_time", "upload_time"};

// Record i of a stream gets `first` plus (i mod `seconds`) seconds.
struct ValueSettings {
  TimeColumn column;
  Mode mode;
  Instant first;
  uint64_t seconds;
};

class FromValueStep final : public Step {
 public:
  FromValueStep(const ValueSettings& settings, const CountLedger& counts, const Binding& binding)
      : settings_(settings), counts_(counts), appender_(settings.column, binding) {}

  [[nodiscard]] const SchemaPtr& schema() const { return appender_.schema(); }

  Outcome apply(Record& record) override {
    Instant instant = settings_.first;
    if (settings_.seconds > 1) {
      const Stream& stream = record.route->stream();
      CountLedger::Cursor& cursor = cursors_.try_emplace(&stream, counts_, stream.name).first->second;
      cursor.count(record);
      instant.seconds += static_cast<int64_t>(cursor.ordinal() % settings_.seconds);
    }
    appender_.append(record, settings_.column.format(instant, record.scratch));
    return Outcome::passed;
  }

 private:
  const ValueSettings& settings_;
  const CountLedger& counts_;
  ColumnAppender appender_;
  std::unordered_map<const Stream*, CountLedger::Cursor> cursors_;
};

class FromValue final : public Stage {
 public:
  explicit FromValue(ValueSettings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string describe() const override {
    Arena text;
    const std::string_view first = settings_.column.format(settings_.first, text);
    return fmt::format("{} from {}: {}", settings_.column.describe(), mode_names[static_cast<size_t>(settings_.mode)],
                       settings_.mode == Mode::upload_time ? "the start of the run"
                       : settings_.mode == Mode::fixed_time
                           ? std::string(first)
                           : fmt::format("{} seconds from {}", settings_.seconds, first));
  }
  [[nodiscard]] bool may_redact() const override { return false; }
  [[nodiscard]] Bound bind(const Binding& binding) const override {
    return bound_to(std::make_unique<FromValueStep>(settings_, counts_, binding));
  }
  Ledger* ledger() override { return settings_.seconds > 1 ? &counts_ : nullptr; }

 private:
  ValueSettings settings_;
  CountLedger counts_;
};

Instant instant_of(std::chrono::system_clock::time_point time) {
  const std::chrono::nanoseconds since_1970 = std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch());
  return {since_1970.count() / nanos_per_second, since_1970.count() % nanos_per_second};
}

std::optional<Instant> read_time(Options& block, std::string_view key, const TimeReader& reader,
                                 const TimeColumn& column) {
  if (!block.require(key, R"("2025-01-01 00:00:00 UTC")")) return std::nullopt;
  const std::optional<std::string> text = block.text(key);
  if (!text) return std::nullopt;
  const auto refuse = [&](std::string_view why, std::string remedy) {
    block.refuse(key, fmt::format("{} {} {}", key, quote(*text), why), std::move(remedy));
    return std::nullopt;
  };
  const Kind kind =
      block.find(key)->form == Setting::Form::plain ? Json::parse(*text).value_or(Json()).kind() : Kind::string;
  const bool is_number = kind == Kind::integer || kind == Kind::number;
  LastDate none;
  const std::optional<Instant> instant = is_number ? reader.from_number(*text) : reader.from_text(*text, none);
  if (!instant && (!is_number || reader.formats_numbers())) {
    return refuse("does not match " + reader.expectation(),
                  "correct it, or set timestamp_format; an epoch number has no quotes");
  }
  if (Arena json; !instant || column.format(*instant, json).empty()) {
    return refuse("is out of range for the column " + column.describe(),
                  "check the value and each unix_timestamp_unit");
  }
  return instant;
}

}  // namespace

std::unique_ptr<Stage> make_time_from_value(TimeColumn column, Options& block) {
  const TimeReader reader(block);
  const std::optional<Mode> chosen = block.choice<Mode>("mode", mode_names);
  const bool mode_is_wrong = !chosen && block.has("mode");
  const Mode mode = chosen.value_or(Mode::fixed_time);
  for (const std::string_view key : {"value", "from", "to"}) {
    const Mode owner = key == "value" ? Mode::fixed_time : Mode::incremental_time;
    if (!block.has(key) || mode == owner || mode_is_wrong) continue;
    block.refuse(key, fmt::format("\"{}\" has no meaning in the mode {}", key, mode_names[static_cast<size_t>(mode)]),
                 fmt::format("remove it, or set mode: {}", mode_names[static_cast<size_t>(owner)]));
  }
  if (mode_is_wrong) return nullptr;

  const std::optional<Instant> first =
      mode == Mode::upload_time ? instant_of(block.start_of_run())
                                : read_time(block, mode == Mode::fixed_time ? "value" : "from", reader, column);
  const std::optional<Instant> last = mode == Mode::incremental_time ? read_time(block, "to", reader, column) : first;
  if (!first || !last) return nullptr;
  if (*last < *first) block.refuse("from", R"("from" is later than "to")", "swap them");
  const int64_t seconds = last->seconds - first->seconds + (last->nanos < first->nanos ? 0 : 1);
  return std::make_unique<FromValue>(ValueSettings{std::move(column), mode, *first, static_cast<uint64_t>(seconds)});
}

}  // namespace distributary
