#include "stages/map/record_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/json/strings.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/json_module.h"

namespace distributary {

RecordMap::RecordMap(const MapEntry& entry, python::Scope scope, const Binding& binding,
                     const std::vector<std::string>& keys)
    : entry_(entry), scope_(std::move(scope)), fields_(binding.fields), root_(fields_.add_root()), scanner_(fields_) {
  scope_.mutating = entry.mutates;
  const auto compile = [&](const MapExpression& source, std::optional<std::string> self) {
    python::Scope own = scope_;
    own.self = std::move(self);
    try {
      return python::Expression(source.tree, std::move(own), binding.stream.schema->body()["properties"]);
    } catch (const python::Exception& why) {
      throw Error::configuration(problem_with(source.text, source.place, why));
    }
  };
  if (entry.filter) filter_ = compile(*entry.filter, std::nullopt);
  for (const Assignment& assignment : entry.assignments) {
    Column& column = columns_.emplace_back(Column{&assignment, fields_.member(root_, assignment.property),
                                                  compile(assignment.expression, assignment.property)});
    const python::Node& tree = assignment.expression.tree;
    if (tree.form != python::Node::Form::name || scope_.mutating) continue;
    if (tree.text == "record" || tree.text == "_") column.copied_member.emplace(Path());
    if (tree.text == "self" || python::means_member(tree.text))
      column.copied_member.emplace(Path{tree.text == "self" ? assignment.property : tree.text});
  }
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    if (std::find(keys.begin(), key, *key) == key) keys_.emplace_back(*key, Path{*key});
  }
}

Outcome RecordMap::apply(Record& record, const std::string& stream, Remover* remover, Row& out) {
  python::Runtime& runtime = *scope_.runtime;
  runtime.heap->clear();
  runtime.heap->keeps_identity = scope_.mutating;
  python::Frame frame{runtime, &record.row};
  at_work_ = nullptr;
  remover_ = remover;
  try {
    const bool passes = !filter_ || python::is_true(filter_->evaluate(frame));
    if (remover != nullptr) {
      remover->start(record);
      if (!passes || !entry_.keeps_others) remover->observe(record.row.root(), record);
    }
    if (!passes) return Outcome::filtered;
    if (!entry_.edits()) return Outcome::passed;
    evaluate(frame);
    if (frame.config.is_given() && !python::equal(frame.config, runtime.heap->value_of(*scope_.config)))
      python::raise_changed_config();
    build(record, out);
    if (remover != nullptr) remover->finish(record);
    return Outcome::passed;
  } catch (const python::Exception& why) {
    const std::string source = at_work_ != nullptr ? at_work_->assignment->expression.text
                               : entry_.filter     ? entry_.filter->text
                                                   : "";
    return record.reject({fmt::format("stream {}, {} = {}: {}", quote(stream),
                                      at_work_ == nullptr ? "__filter__" : printable(at_work_->assignment->property),
                                      quote(source), why.what()),
                          "make the expression fit such records, or set errors.reject_file to put them aside"});
  }
}

void RecordMap::evaluate(python::Frame& frame) {
  if (scope_.mutating) {
    members_before_ = frame.runtime.heap->dict();
    python::update(*frame.runtime.heap, members_before_.dict(), frame.whole_record());
  }
  for (Column& column : columns_) {
    at_work_ = &column;
    column.placed = false;
    column.cell = column.copied_member ? column.copied_member->find(*frame.row) : nullptr;
    if (column.cell == nullptr) column.value = column.expression.evaluate(frame);
  }
}

void RecordMap::build(Record& record, Row& out) {
  out.start_object(root_);
  if (scope_.mutating) {
    add_mutated_members(record, out);
  } else if (entry_.keeps_others) {
    for (const Cell& cell : Children(record.row.root())) add_member(cell, record, out);
  } else {
    for (auto& [name, finder] : keys_) {
      if (const Cell* cell = finder.find(record.row)) add_member(*cell, record, out);
    }
  }
  for (Column& column : columns_) add_column(column, record, out);
  out.root().extent = static_cast<uint32_t>(out.size());
}

const RecordMap::Member& RecordMap::plan_for(Field* field) {
  return members_.at(field, [this](const Field* member) {
    const Assignment* assignment = entry_.assignment_for(member->name);
    return Member{
        member->last_source != nullptr ? moved_.field_for(*member, member->name) : fields_.member(root_, member->name),
        assignment == nullptr ? unlisted : static_cast<size_t>(assignment - entry_.assignments.data())};
  });
}

inline void RecordMap::add_member(const Cell& cell, Record& record, Row& out) {
  const Member& member = plan_for(cell.field);
  if (member.column != unlisted) return add_column(columns_[member.column], record, out);
  Cell& added = out.append(cell);
  if (remover_ != nullptr && remover_->concerns(added)) out.end_at(remover_->sift(&added, &added, record));
  added.field = member.field;
}

void RecordMap::add_mutated_members(Record& record, Row& out) {
  const auto add = [&](std::string_view name, python::Value value) {
    const Member& member = plan_for(fields_.member(root_, name));
    if (member.column != unlisted) return add_column(columns_[member.column], record, out);
    const size_t first = out.size();
    add_value(value, member.field, record, out);
    sift_from(first, record, out);
  };
  python::Dict& members = members_before_.dict();
  if (entry_.keeps_others) {
    for (const python::Dict::Entry& member : members.entries()) add(python::as_text(member.key), member.value);
    return;
  }
  for (const auto& [name, finder] : keys_) {
    if (const python::Value value = members.find(python::borrowed(name)); !value.is(python::Type::absent))
      add(name, value);
  }
}

void RecordMap::add_column(Column& column, Record& record, Row& out) {
  if (std::exchange(column.placed, true)) return;
  at_work_ = &column;
  const size_t first = out.size();
  column.cell != nullptr ? move_to(out.append(*column.cell), column.field, fields_)
                         : add_value(column.value, column.field, record, out);
  sift_from(first, record, out);
}

// For the last member of `out`, whose Fields may be new.
inline void RecordMap::sift_from(size_t first, Record& record, Row& out) {
  if (remover_ == nullptr) return;
  remover_->watch_new_fields();
  if (Cell* added = out.begin() + first; remover_->concerns(*added)) out.end_at(remover_->sift(added, added, record));
}

void RecordMap::add_value(python::Value value, Field* field, Record& record, Row& out) {
  if (value.is(python::Type::text) && is_plain(value.text())) {
    char* json = record.scratch.reserve(value.text().size() + 2);
    *json = '"';
    json += 1 + value.text().copy(json + 1, value.text().size());
    *json = '"';
    out.add() = Cell::scalar(field, Kind::string, record.scratch.keep(json + 1));
    return;
  }
  json_.clear();
  python::write_result(*scope_.runtime, value, json_);
  const size_t first = out.size();
  json_ += '\n';
  if (scanner_.first_value(record.scratch.copy(json_), field, out) == nullptr)
    python::raise("the result is nested too deeply");
  for (Cell& cell : std::span(out.begin() + first, out.end())) cell.escaped = cell.escaped || cell.kind == Kind::number;
}

}  // namespace distributary
