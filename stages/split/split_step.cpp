#include "stages/split/split_step.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/hash.h"
#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"

namespace distributary {
namespace {

constexpr Notice fallback{"split_fallbacks",
                          "a record had no value to split on, and went to a stream with _none in its name",
                          "set the split's on_missing to drop or fail if that is not wanted"};

bool is_usable(const Cell* value) {
  return value != nullptr && value->kind != Kind::null && !is_container(value->kind) &&
         (value->kind != Kind::string || value->size > 2);
}

SchemaPtr without_fields(const Stream& stream, const std::vector<Path>& paths) {
  SchemaEditor editor(*stream.schema);
  for (const Path& path : paths) editor.remove(stream.schema->resolve(path));
  SchemaPtr schema = editor.finish();
  if (schema->keys().empty() && !stream.schema->keys().empty()) {
    throw Error::configuration(
        {fmt::format("dropping the split fields would leave stream {} with no key", quote(stream.name)),
         "set drop to false for this stream, so that targets can still merge its rows"});
  }
  return schema;
}

}  // namespace

SplitStep::SplitStep(const SplitSettings& settings, Registry* registry, const Binding& binding)
    : settings_(settings),
      deriver_(binding.deriver),
      registry_(registry),
      stream_(binding.stream),
      schema_when_complete_(settings.drop ? without_fields(stream_, settings.name_template.fields()) : stream_.schema),
      route_onward_(binding.route_onward) {
  for (const Path& path : settings.name_template.fields())
    finders_.push_back(FieldFinder::in_any_encoding(stream_.schema->resolve(path)));
  if (finders_.size() == 1 && !settings.drop) only_finder_ = finders_[0];
}

[[gnu::always_inline]] inline SplitStep::Branch& SplitStep::branch_for(const Record& record,
                                                                       std::string_view spelling) {
  Branch* branch = index_.find(hash_of(spelling), [&](const Branch& known) {
    return known.spelling_size == spelling.size() && starts_padded(spelling.data(), known.spelling());
  });
  return branch != nullptr ? *branch : *add_branch(record, spelling);
}

Outcome SplitStep::apply(Record& record) {
  const Cell* value = only_finder_ ? only_finder_->find(record.row) : nullptr;
  return is_usable(value) ? branch_for(record, value->json()).route.push(record) : apply_in_full(record);
}

[[gnu::noinline]] Outcome SplitStep::apply_in_full(Record& record) {
  std::string_view spelling;
  bool complete = true;
  for (FieldFinder& finder : finders_) {
    const Cell* value = finder.find(record.row);
    const bool usable = is_usable(value);
    if (!usable && std::exchange(complete, false)) [[unlikely]] {
      if (const std::optional<Outcome> outcome = on_missing(record, static_cast<size_t>(&finder - finders_.data())))
        return *outcome;
    }
    const std::string_view json = usable ? value->json() : Cell::null(nullptr).json();
    spelling = spelling.empty() ? json : join(spelling, json);
  }
  Branch& branch = branch_for(record, spelling);
  if (settings_.drop && complete) {
    for (FieldFinder& finder : finders_) {
      if (Cell* value = finder.find(record.row)) record.row.erase(*value);
    }
  }
  return branch.route.push(record);
}

std::string_view SplitStep::join(std::string_view spelling, std::string_view json) {
  if (spelling.data() != joined_.data()) {
    joined_.clear();
    joined_.append_padded(spelling);
  }
  joined_.append(',');
  joined_.append_padded(json);
  return joined_.view();
}

std::optional<Outcome> SplitStep::on_missing(Record& record, size_t field) const {
  const auto lacking = [&] { return quote(dotted(settings_.name_template.fields()[field])); };
  if (settings_.on_missing == OnMissing::drop) return Outcome::filtered;
  if (settings_.on_missing == OnMissing::fail) {
    return record.reject(
        {fmt::format("cannot split on {}: it is absent, null, empty, an object or an array", lacking()),
         "set the split's on_missing to fallback or drop, or set errors.reject_file"});
  }
  if (const Cell* deleted = record.row.find(deletion_column);
      !settings_.on_missing && deleted != nullptr && marks_deletion(*deleted)) {
    return record.reject(
        {fmt::format("this deletion has no {} to split on, so it would miss the row that it deletes", lacking()),
         "have the source send whole rows with deletions (REPLICA IDENTITY FULL in PostgreSQL), or set "
         "the split's on_missing to accept that"});
  }
  record.count(fallback);
  return std::nullopt;
}

SplitStep::Branch* SplitStep::add_branch(const Record& record, std::string_view spelling) {
  SplitKey key(finders_.size());
  std::string scratch;
  for (size_t field = 0; field < finders_.size(); ++field) {
    const Cell* value = finders_[field].find(record.row);
    if (is_usable(value)) key[field] = value->kind == Kind::string ? value->string(scratch) : value->json();
  }
  Branch* branch = branches_.create(Branch{plan(std::move(key)), spelling.size()}, spelling);
  index_.insert(hash_of(spelling), branch);
  return branch;
}

Route SplitStep::plan(SplitKey key) {
  key = settings_.name_template.normalise(std::move(key));
  std::string values;
  for (const std::optional<std::string>& value : key)
    (values += values.empty() ? '[' : ',') += value ? quote(*value) : "null";
  values += ']';
  const bool complete = std::ranges::find(key, std::optional<std::string>()) == key.end();
  std::string name = settings_.name_template.name(stream_.name, key);
  std::string identity = stream_.identity + values;
  auto origin = std::make_shared<Origin>(Origin{deriver_, stream_.name, std::move(values), name, stream_.origin});
  return route_onward_({std::move(name), complete ? schema_when_complete_ : stream_.schema, stream_.source,
                        std::move(identity), std::move(origin), stream_.rider});
}

void SplitStep::recall(std::vector<const Stream*>& streams) {
  if (registry_ == nullptr) return;
  if (!remembered_) {
    std::vector<Route> routes;
    for (const Json& values : registry_->keys_of(stream_.name)) {
      SplitKey key(finders_.size());
      for (size_t field = 0; field < std::min(key.size(), values.items().size()); ++field) {
        if (values.items()[field].is(Kind::string)) key[field] = values.items()[field].text();
      }
      routes.push_back(plan(std::move(key)));
    }
    remembered_ = std::move(routes);
  }
  for (const Route& route : *remembered_) route.recall(streams);
}

}  // namespace distributary
