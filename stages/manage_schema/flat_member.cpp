#include "stages/manage_schema/flat_member.h"

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/table/member_path.h"

namespace distributary {
namespace {

std::string with_hash(const ManageSettings& settings, const std::string& name, std::string seed, size_t attempt) {
  if (attempt != 0) seed += '\n' + std::to_string(attempt);
  const std::string hashed = name + hash_suffix(seed);
  return settings.store ? settings.store->column_name(hashed) : hashed;
}

}  // namespace

FlatMember::FlatMember(const ManageSettings& settings, std::string_view flat_name, std::string its_path)
    : path(std::move(its_path)),
      twins(twin_key(path)),
      depth(parts_of(path).size()),
      name(settings.column_name(flat_name)) {
  auto chosen = settings.column_names.find(path);
  is_chosen = chosen != settings.column_names.end();
  // A twin follows, but not one that is spelled as its column: choosing a name is the way to part the two.
  if (!is_chosen && path != name)
    chosen = std::ranges::find_if(settings.column_names, [this](const auto& entry) { return is_twin_of(entry.first); });
  if (chosen != settings.column_names.end()) name = settings.column_name(chosen->second);
  name_hash = settings.hash_of_column(name);
  other_hashes_ = {settings.hash_of_column(path), settings.hash_of_column(name_beside_twin(settings, 0)),
                   settings.hash_of_column(name_beside_rival(settings, 0))};
}

bool FlatMember::is_twin_of(const std::string& other_path) const {
  return other_path == path || (!other_path.empty() && twin_key(other_path) == twins);
}

uint32_t FlatMember::find_column(const ManageSettings& settings, const Table& table) const {
  const auto is_own = [&](uint32_t column) { return column != Table::absent && table[column].owner == path; };
  uint32_t named = table.find(name_hash);
  if (named != Table::absent && table[named].name != name) named = table.find(name);
  if (is_own(named)) return named;
  const auto is_absent = [&](uint64_t hash) { return hash == name_hash || table.find(hash) == Table::absent; };
  if (std::ranges::all_of(other_hashes_, is_absent))
    return named != Table::absent && is_twin_of(table[named].owner) ? named : Table::absent;
  if (const uint32_t spelled = is_chosen ? Table::absent : table.find(path); is_own(spelled)) return spelled;
  uint32_t column = 0;
  for (size_t attempt = 0; (column = table.find(name_beside_twin(settings, attempt))) != Table::absent; ++attempt) {
    if (is_own(column)) return column;
  }
  if (named != Table::absent && is_twin_of(table[named].owner)) return named;
  for (size_t attempt = 0; (column = table.find(name_beside_rival(settings, attempt))) != Table::absent; ++attempt) {
    if (is_twin_of(table[column].owner)) return column;
  }
  return Table::absent;
}

const std::string& FlatMember::first_choice(const Table& table) const {
  if (is_chosen || depth != 1 || table.find(name_hash) != Table::absent ||
      table.find(other_hashes_[0]) == Table::absent)
    return name;
  const uint32_t spelled = table.find(path);
  return table[spelled].owner.empty() ? table[spelled].name : name;
}

std::string FlatMember::name_beside_rival(const ManageSettings& settings, size_t attempt) const {
  return with_hash(settings, name, twins, attempt);
}

std::string FlatMember::name_beside_twin(const ManageSettings& settings, size_t attempt) const {
  return with_hash(settings, name, '=' + path, attempt);
}

NamedMember::NamedMember(const ManageSettings& settings, size_t flatten, const std::string& its_text)
    : member(settings, settings.flat_namers[flatten](its_text), path_text(parse_path(its_text))),
      text(its_text),
      undivided(path_text({its_text})),
      may_be_column(settings.flat_namers[flatten](its_text) == its_text && member.depth == 1) {}

NamedMember::Match NamedMember::match(const FlatMember& other, const std::string& column) const {
  if (other.path == member.path) return Match::exact;
  if (other.twins == member.twins && other.name_hash == member.name_hash) return Match::twin;
  return other.path == undivided || (may_be_column && column == member.name) ? Match::loose : Match::none;
}

}  // namespace distributary
