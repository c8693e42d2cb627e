#include "stages/manage_schema/name_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/look_alike.h"
#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/table/member_path.h"

namespace distributary {
namespace {

// Words that both start with must not make a short name long.
bool differ_by_a_slip(std::string_view left, std::string_view right) {
  const auto shared = static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  const size_t start = left.substr(0, shared).rfind('_') + 1;
  return is_one_slip_away(left.substr(start), right.substr(start));
}

bool looks_like(const StreamSettings::Mention& mention, const Column& column) {
  const std::vector<std::string_view> wanted = parts_of(mention.named.member.path);
  const std::vector<std::string_view> found = parts_of(column.owner);
  if (wanted.size() != found.size()) {
    return is_same_name(wanted.back(), found.back()) ||
           (mention.named.may_be_column && differ_by_a_slip(mention.usual_name, column.name));
  }
  // Another member of the very same name is a rival, as `+1` is for `-1`.
  if (column.name == mention.usual_name) return false;
  size_t slips = 0;
  for (size_t at = 0; at < wanted.size(); ++at)
    slips += is_same_name(wanted[at], found[at]) ? 0U : is_one_slip_away(wanted[at], found[at]) ? 1U : 2U;
  return slips <= 1;
}

bool is_declared(const StreamSettings::Mention& mention, const StreamSettings& stream) {
  return std::ranges::any_of(stream.declared, [&](const StreamSettings::Declared& declared) {
    return mention.named.match(declared.member, declared.member.name) != NamedMember::Match::none;
  });
}

}  // namespace

void NameCheck::check(const Record& record, const StreamSettings& stream, const Table& table, uint32_t first_new,
                      const std::vector<std::string>& flat_names) const {
  record.report(Checkpoint{[this, findings = examine(stream, table, first_new, flat_names)] { judge(findings); }});
}

void NameCheck::note_schema(const Record& record, const StreamSettings& stream, const Table& table,
                            uint32_t first_new) const {
  Findings findings = examine(stream, table, first_new, {});
  findings.look_alikes.clear();
  // With a subject, as some taps repeat a SCHEMA thousands of times.
  record.report(Checkpoint{[this, findings = std::move(findings)] { judge(findings); }, &stream});
}

NameCheck::Findings NameCheck::examine(const StreamSettings& stream, const Table& table, uint32_t first_new,
                                       const std::vector<std::string>& flat_names) const {
  std::set<uint32_t> named_columns;
  for (const std::string& key : table.key.value_or(std::vector<std::string>())) named_columns.insert(table.find(key));
  Findings findings;
  std::vector<const StreamSettings::Mention*> missed;
  for (const StreamSettings::Mention& mention : stream.mentions) {
    const FlatMember& member = mention.named.member;
    uint32_t column = member.find_column(settings_, table);
    if (const uint32_t named = table.find(member.first_choice(table));
        column == Table::absent && named != Table::absent) {
      const std::string& owner = table[named].owner;
      if (owner.empty() || mention.named.may_be_column || owner == mention.named.undivided) column = named;
    }
    named_columns.insert(column);
    const bool is_met = column != Table::absent || std::ranges::count(flat_names, mention.flat_name) != 0 ||
                        is_declared(mention, stream);
    (is_met ? findings.met : findings.missed).emplace_back(mention.setting, mention.named.text);
    if (!is_met) missed.push_back(&mention);
  }
  for (uint32_t column = first_new; column < table.size() && !missed.empty(); ++column) {
    findings.columns.push_back(table[column].name);
    if (table[column].owner.empty() || named_columns.contains(column)) continue;
    for (const StreamSettings::Mention* mention : missed) {
      if (looks_like(*mention, table[column]))
        findings.look_alikes.emplace_back(Name(mention->setting, mention->named.text), table[column].owner);
    }
  }
  return findings;
}

void NameCheck::judge(const Findings& findings) const {
  constexpr size_t enough_to_suggest_from = 2000;
  met_.insert(findings.met.begin(), findings.met.end());
  missed_.insert(findings.missed.begin(), findings.missed.end());
  if (columns_.size() < enough_to_suggest_from) columns_.insert(findings.columns.begin(), findings.columns.end());
  for (const auto& [name, look_alike] : findings.look_alikes) {
    if (met_.contains(name)) continue;
    throw Error::configuration(
        {fmt::format("{} names {}, which no record has had, but this has {}", name.first, quote(name.second),
                     quote(look_alike)),
         fmt::format("did you mean {0}? If they are different members, name {0} in column_types too",
                     quote(look_alike))});
  }
}

std::vector<Problem> NameCheck::warnings() const {
  std::vector<Problem> problems;
  for (const Name& name : missed_) {
    if (met_.contains(name)) continue;
    problems.push_back({fmt::format("{} names {}, but no table has such a column", name.first, quote(name.second)),
                        suggest(name.second, {columns_.begin(), columns_.end()}), places_.at(name.first)});
  }
  return problems;
}

}  // namespace distributary
