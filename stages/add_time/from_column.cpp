#include "stages/add_time/from_column.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "stages/add_time/time_reader.h"

namespace distributary {
namespace {

constexpr Notice invalid{"invalid_times", "add_time could not read a time, and wrote null", "check timestamp_format"};
constexpr Notice keyless{"missing_json_keys", "add_time's source had no member json_key, so it wrote null", ""};

constexpr Notice unformatted{"integer_times",
                             "timestamp_format describes no number, so add_time read one as epoch seconds",
                             "if that is right, say so with unix_timestamp_unit"};

struct Settings {
  TimeColumn column;
  Path source;
  std::optional<std::string> json_key;
  TimeReader reader;
  bool null_if_invalid;
  bool shows_values = true;
};

bool holds_number(const Cell& value) { return value.kind == Kind::integer || value.kind == Kind::number; }

// Returns whether the source may be an object to take json_key from.
bool check_source(const Settings& settings, const Stream& stream) {
  const Json* property = stream.schema->property(stream.schema->resolve(settings.source));
  if (property == nullptr) return settings.json_key.has_value();
  const Kinds kinds = allowed_kinds(*property);
  if (settings.json_key && kinds.has(Kind::object)) return true;
  const std::vector<std::string> types = names_in((*property)["type"]);
  if (kinds.overlaps({Kind::string, Kind::integer, Kind::number}) || kinds.within({Kind::null})) return false;
  throw Error::configuration(
      {fmt::format("add_time cannot read a time from {} of stream {}, whose type is {}", quote(dotted(settings.source)),
                   quote(stream.name), types.empty() ? property->dump() : (*property)["type"].dump()),
       kinds.has(Kind::object) ? "name the member that holds the time with from_column.json_key"
                               : "name a string or number column in from_column"});
}

class FromColumnStep final : public Step {
 public:
  FromColumnStep(const Settings& settings, const Binding& binding)
      : settings_(settings),
        source_(FieldFinder::in_any_encoding(binding.stream.schema->resolve(settings.source))),
        appender_(settings.column, binding) {
    if (check_source(settings, binding.stream)) {
      Path path = binding.stream.schema->resolve(settings.source);
      path.push_back(settings.json_key.value_or(""));
      keyed_source_ = FieldFinder::in_any_encoding(path);
    }
  }

  [[nodiscard]] const SchemaPtr& schema() const { return appender_.schema(); }

  Outcome apply(Record& record) override {
    const Cell* value = source_.find(record.row);
    if (keyed_source_ && value != nullptr && value->kind != Kind::null) [[unlikely]] {
      value = keyed_source_->find(record.row);
      if (value == nullptr) record.count(keyless);
    }
    std::string_view json;
    if (value != nullptr && value->kind != Kind::null) {
      if (holds_number(*value) && settings_.reader.expects_text()) record.count(unformatted);
      const std::optional<Instant> instant = read(*value);
      if (instant) json = settings_.column.format(*instant, record.scratch);
      if (json.empty()) [[unlikely]] {
        if (!settings_.null_if_invalid) return reject(record, *value, instant.has_value());
        record.count(invalid);
      }
    }
    appender_.append(record, json);
    return Outcome::passed;
  }

 private:
  std::optional<Instant> read(const Cell& value) {
    if (value.kind == Kind::string) return settings_.reader.from_text(value.string(scratch_), last_date_);
    return holds_number(value) ? settings_.reader.from_number(value.json()) : std::nullopt;
  }

  [[gnu::cold]] Outcome reject(Record& record, const Cell& value, bool was_read) {
    constexpr size_t longest_shown = 80;
    std::string shown = settings_.shows_values ? shorten_to(longest_shown, value.json()) : "the value";
    if (is_container(value.kind)) shown = fmt::format("an {}", name_of(value.kind));
    std::string why = "is neither text nor a number";
    std::string remedy = "correct the value";
    const bool is_epoch = holds_number(value) && !settings_.reader.formats_numbers();
    if (was_read || is_epoch) {
      why = fmt::format("is out of range for the column {}", settings_.column.describe());
      if (is_epoch)
        remedy = fmt::format("check from_column.unix_timestamp_unit, which is {}", settings_.reader.unit_name());
    } else if (value.kind == Kind::string || holds_number(value)) {
      why = "does not match " + settings_.reader.expectation();
      remedy = "set from_column.timestamp_format to the format of these times";
    }
    return record.reject({fmt::format("{}: {} {}", dotted(settings_.source), shown, why),
                          remedy + ", or set on_invalid: null to keep such records with a null time"});
  }

  const Settings& settings_;
  FieldFinder source_;
  std::optional<FieldFinder> keyed_source_;
  ColumnAppender appender_;
  std::string scratch_;
  LastDate last_date_;
};

class FromColumn final : public Stage {
 public:
  explicit FromColumn(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format(
        "{} from {}{}: text in {}, integers in {}; on_invalid {}", settings_.column.describe(),
        quote(dotted(settings_.source)), settings_.json_key ? ", member " + quote(*settings_.json_key) : "",
        settings_.reader.expectation(), settings_.reader.unit_name(), settings_.null_if_invalid ? "null" : "fail");
  }
  [[nodiscard]] std::vector<Path> reads() const override { return {settings_.source}; }
  [[nodiscard]] Bound bind(const Binding& binding) const override {
    return bound_to(std::make_unique<FromColumnStep>(settings_, binding));
  }
  [[nodiscard]] bool may_redact() const override { return false; }
  void hide_values() override { settings_.shows_values = false; }

 private:
  Settings settings_;
};

}  // namespace

std::unique_ptr<Stage> make_time_from_column(TimeColumn column, Options& block, bool null_if_invalid) {
  block.require("name", "updated_at");
  return std::make_unique<FromColumn>(Settings{std::move(column), parse_path(block.text("name").value_or("")),
                                               block.text("json_key"), TimeReader(block), null_if_invalid});
}

}  // namespace distributary
