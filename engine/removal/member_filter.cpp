#include "engine/removal/member_filter.h"

#include <algorithm>

#include "engine/base/look_alike.h"
#include "engine/base/present.h"
#include "engine/base/unicode.h"
#include "engine/schema/schema_editor.h"

namespace distributary {
namespace {

// Rather than by a flat name, by a column, or by an object that it was in.
bool matches_by_spelling(const NamePattern& pattern, const Path& path) {
  return pattern.is_glob() ? pattern.compare({path, {}}) >= Likeness::other_spelling
                           : nesting_key(path) == nesting_key(pattern.name().parts);
}

}  // namespace

MemberFilter::MemberFilter(RemovalChoice choice, const FlatNamings& namings, const Schema& input)
    : choice_(std::move(choice)), namings_(namings), declared_(input.body()) {
  for (const std::string& path : choice_.kept) kept_.insert(to_nfc(path));
  for (const std::string& path : choice_.named) named_.insert(to_nfc(path));
  for (const std::string& path : choice_.described) described_.insert(to_nfc(path));
  for (const std::string& column : choice_.key_columns) {
    named_.insert(to_nfc(column));
    key_columns_.insert(spelling_key(column));
  }
  declared_.visit([&](const Path& path, const Outline& /*member*/) {
    const SpelledPath member(path, namings_);
    for (uint32_t at = 0; at < removals().size(); ++at) {
      if (removals()[at]->member_pattern->compare(member) == Likeness::exact)
        declared_exactly_.emplace(at, nesting_key(path));
    }
    return true;
  });
  declared_.visit([&](const Path& path, const Outline& /*member*/) {
    for (const uint32_t removal : judge(path).matches) declared_matches_.insert(removal);
    return true;
  });
  if (!choice_.may_imply_key || input.knowledge() != Schema::Knowledge::inferred || !input.keys().empty()) return;
  const Path key{"messageId"};
  spares_key_of_events_ = judge(key).drops && std::ranges::none_of(removals(), [&](const Removal* removal) {
                            return removal->member_pattern->compare({key, namings_}) == Likeness::exact;
                          });
}

bool MemberFilter::is_declared_beside(uint32_t removal, const Path& path) const {
  if (declared_.find(path) == nullptr) return false;
  const std::string key = nesting_key(path);
  // Salesforce's `Name__c` is a field beside `Name`, and no member of it.
  return declared_exactly_.contains({removal, key}) ||
         (path.back().ends_with("__c") && key.ends_with(".c") &&
          declared_exactly_.contains({removal, key.substr(0, key.size() - 2)}));
}

const MemberFilter::Verdict& MemberFilter::add_verdict(const Field& field) {
  Verdict& verdict =
      verdicts_.emplace_back(is_element(field) ? Verdict() : judge(member_path(field), {field, namings_}));
  verdict.field = &field;
  index_.insert(hash_of_field(field), &verdict);
  return verdict;
}

MemberFilter::Verdict MemberFilter::judge(const Path& path, const SpelledPath& member) const {
  const std::string text = to_nfc(member.text);
  const bool is_kept = kept_.contains(text);
  const bool is_named = named_.contains(text);
  const bool fills_key_column = path.size() == 1 && key_columns_.contains(member.flat_key);
  Verdict verdict;
  for (uint32_t at = 0; at < removals().size(); ++at) {
    const NamePattern& pattern = present(removals()[at]->member_pattern);
    const Likeness likeness = pattern.compare(member);
    const auto is_another_field = [&] {
      return is_kept || is_named || (fills_key_column && (pattern.is_glob() || pattern.name().parts.size() > 1)) ||
             (described_.contains(text) && matches_by_spelling(pattern, path)) || is_declared_beside(at, path);
    };
    if (likeness == Likeness::exact || (likeness == Likeness::other_spelling && !is_another_field())) {
      verdict.matches.push_back(at);
    } else if (likeness == Likeness::look_alike && !removals()[at]->is_trusted) {
      verdict.resembles.push_back(at);
    }
    verdict.opens_text = verdict.opens_text || pattern.leads_into(member);
  }
  verdict.drops = !verdict.matches.empty() && !is_kept;
  verdict.stays_only_in_events = spares_key_of_events_ && text == "messageId";
  if (verdict.stays_only_in_events) verdict.drops = false;
  verdict.leaves_later = std::ranges::any_of(choice_.later, [&](const Removal* later) {
    return later->member_pattern->compare(member) >= Likeness::other_spelling;
  });
  const auto is_described = [&](const std::string& name) { return described_.contains(name); };
  if (!verdict.matches.empty() || verdict.leaves_later || is_named || fills_key_column || is_described(text) ||
      std::ranges::any_of(member.columns, is_described))
    verdict.resembles.clear();
  return verdict;
}

void MemberFilter::find_dropped(const Outline& parent, Path& path, std::vector<Path>& dropped) const {
  for (const Outline& member : parent.members()) {
    path.push_back(member.name());
    judge(path).drops ? dropped.push_back(path) : find_dropped(member, path, dropped);
    path.pop_back();
  }
  for (const std::string& name : parent.required()) {
    path.push_back(name);
    if (parent.member(name) == nullptr && judge(path).drops) dropped.push_back(path);
    path.pop_back();
  }
}

SchemaPtr MemberFilter::pruned(const SchemaPtr& schema) const {
  std::vector<Path> dropped;
  Path path;
  find_dropped(Outline(schema->body()), path, dropped);
  for (const std::string& name : names_in(schema->message()["bookmark_properties"])) {
    if (judge({name}).drops) dropped.push_back({name});
  }
  if (dropped.empty()) return schema;
  SchemaEditor editor(*schema);
  for (const Path& member : dropped) editor.remove_through_arrays(member);
  return editor.finish();
}

}  // namespace distributary
