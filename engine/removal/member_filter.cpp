#include "engine/removal/member_filter.h"

#include <algorithm>

#include "engine/base/look_alike.h"
#include "engine/base/unicode.h"
#include "engine/schema/schema_editor.h"

namespace distributary {

MemberFilter::MemberFilter(RemovalChoice choice, const FlatNamings& namings, const Schema& input)
    : choice_(std::move(choice)), namings_(namings), declared_(input.body()) {
  for (const std::string& path : choice_.kept) kept_.insert(to_nfc(path));
  for (const std::string& path : choice_.named) named_.insert(to_nfc(path));
  for (const std::string& column : choice_.key_columns) {
    named_.insert(to_nfc(column));
    key_columns_.insert(spelling_key(column));
  }
  declared_.visit([&](const Path& path, const Outline& /*member*/) {
    const SpelledPath member(path, namings_);
    for (uint32_t at = 0; at < removals().size(); ++at) {
      if (removals()[at]->member_pattern->compare(member) == Likeness::exact)
        declared_exactly_.emplace(at, member.flat_key);
    }
    return true;
  });
  declared_.visit([&](const Path& path, const Outline& /*member*/) {
    for (const uint32_t removal : judge(path).matches) declared_matches_.insert(removal);
    return true;
  });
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
    const NamePattern& pattern = *removals()[at]->member_pattern;
    const Likeness likeness = pattern.compare(member);
    const auto is_another_field = [&] {
      return is_kept || is_named || (fills_key_column && (pattern.is_glob() || pattern.name().parts.size() > 1)) ||
             (declared_exactly_.contains({at, member.flat_key}) && declared_.find(path) != nullptr);
    };
    if (likeness == Likeness::exact || (likeness == Likeness::other_spelling && !is_another_field())) {
      verdict.matches.push_back(at);
    } else if (likeness == Likeness::look_alike && !removals()[at]->is_trusted) {
      verdict.resembles.push_back(at);
    }
    verdict.opens_text = verdict.opens_text || pattern.leads_into(member);
  }
  verdict.drops = !verdict.matches.empty() && !is_kept;
  verdict.leaves_later = std::ranges::any_of(choice_.later, [&](const Removal* later) {
    return later->member_pattern->compare(member) >= Likeness::other_spelling;
  });
  if (!verdict.matches.empty() || verdict.leaves_later || is_named || fills_key_column) verdict.resembles.clear();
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
