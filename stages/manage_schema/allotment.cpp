#include "stages/manage_schema/allotment.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "distributary/json.h"
#include "engine/base/buffer.h"
#include "engine/json/strings.h"
#include "engine/json/writer.h"
#include "engine/table/member_path.h"

namespace distributary {
namespace {

using Match = NamedMember::Match;

std::string canonical_json(const Cell& cell) {
  Buffer json;
  write_json(cell, json);
  const std::optional<Json> tree = Json::parse(json.view());
  return tree ? tree->canonical() : std::string(json.view());
}

// What a SCHEMA declares twice is never the same.
bool bring_the_same(const ColumnClaim& one, const ColumnClaim& other) {
  if (one.cell == nullptr || one.cell->kind != other.cell->kind) return false;
  return (one.cell->text != nullptr && one.cell->json() == other.cell->json()) ||
         canonical_json(*one.cell) == canonical_json(*other.cell);
}

const std::string& owner_in(const Table& table, const std::string& name) {
  static const std::string nobody;
  const uint32_t column = table.find(name);
  return column == Table::absent ? nobody : table[column].owner;
}

// As the table spells it, if it has that column.
const std::string& name_in(const Table& table, const std::string& name) {
  const uint32_t column = table.find(name);
  return column == Table::absent ? name : table[column].name;
}

}  // namespace

void reserve_column(const ManageSettings& settings, const Table& table, const NamedMember& named, bool is_key,
                    std::vector<Reservation>& reservations) {
  const FlatMember& member = named.member;
  const auto is_meant = [&](const Reservation& key) {
    return named.match(key.named.member, key.column) != Match::none;
  };
  if (const auto key = std::ranges::find_if(reservations, is_meant); !is_key && key != reservations.end())
    return reservations.push_back(*key);
  const uint32_t column = member.find_column(settings, table);
  std::string name = column != Table::absent ? table[column].name : name_in(table, member.first_choice(table));
  const auto earlier = std::ranges::find_if(reservations, [&](const Reservation& other) {
    return settings.hash_of_column(other.column) == settings.hash_of_column(name);
  });
  const std::string& owner = owner_in(table, name);
  if (earlier != reservations.end() && earlier->named.member.path != member.path) {
    name = member.is_twin_of(earlier->named.member.path) ? member.name_beside_twin(settings, 0)
                                                         : member.name_beside_rival(settings, 0);
  } else if (column == Table::absent && !owner.empty() && !named.may_be_column && owner != named.undivided) {
    name = member.name_beside_rival(settings, 0);
  }
  reservations.push_back({named, std::move(name), is_key});
}

void Allotment::settle(std::span<ColumnClaim> claims) {
  std::vector<std::pair<int, ColumnClaim*>> ranked;
  ranked.reserve(claims.size());
  for (ColumnClaim& claim : claims) ranked.emplace_back(rank_of(*claim.member), &claim);
  std::ranges::stable_sort(ranked, {}, [](const std::pair<int, ColumnClaim*>& entry) {
    return std::tie(entry.first, entry.second->member->depth, entry.second->member->path);
  });
  for (const auto& [rank, claim] : ranked) settle(*claim);
}

const Reservation* Allotment::reservation_of(const FlatMember& member) const {
  const auto own = std::ranges::find_if(
      reservations_, [&](const Reservation& reservation) { return reservation.named.member.path == member.path; });
  return own == reservations_.end() ? nullptr : &*own;
}

bool Allotment::is_key_column(uint64_t hash) const {
  return table_.key && std::ranges::any_of(*table_.key, [&](const std::string& name) {
           return settings_.hash_of_column(name) == hash;
         });
}

// Whether it is a key's own path, or a twin of that. Of a key that only the stored table has, just the column is known.
bool Allotment::is_key_member(const FlatMember& member) const {
  if (std::ranges::none_of(reservations_, &Reservation::is_key))
    return is_key_column(member.name_hash) && member.is_twin_of(path_text({member.name}));
  return std::ranges::any_of(reservations_, [&](const Reservation& reservation) {
    const Match match = reservation.named.match(member, "");
    return reservation.is_key && (match == Match::exact || match == Match::twin);
  });
}

int Allotment::rank_of(const FlatMember& member) const {
  const bool is_twin_of_reserved = std::ranges::any_of(reservations_, [&](const Reservation& reservation) {
    return reservation.named.match(member, "") == Match::twin;
  });
  if (reservation_of(member) != nullptr) return 0;
  if (const uint32_t column = member.find_column(settings_, table_); column != Table::absent)
    return table_[column].owner == member.path ? 1 : 3;
  const bool is_key = is_key_member(member);
  if (member.is_chosen) return is_key || !is_key_column(member.name_hash) ? 2 : 6;
  const bool is_spelled_as_name =
      member.path == (table_.find(member.name_hash) == Table::absent ? member.name : name_in(table_, member.name));
  return (is_key || is_twin_of_reserved ? 4 : 7) + (is_spelled_as_name ? 0 : 1);
}

// Empty if the member may have the column whose name has that hash.
std::string Allotment::reserved_for(const FlatMember& member, uint64_t hash) const {
  static const uint64_t unmapped = Table::hash_of_name(unmapped_column, false);
  static const uint64_t version = Table::hash_of_name(version_column, false);
  if (hash == unmapped || (settings_.store && hash == version)) return "distributary itself";
  const auto is_name = [&](std::string_view other) { return settings_.hash_of_column(other) == hash; };
  for (const Reservation& reservation : reservations_) {
    if (is_name(reservation.column) && reservation.named.match(member, reservation.column) == Match::none)
      return reservation.named.member.path;
  }
  if (is_key_column(hash) && is_key_member(member)) return {};
  for (const auto& [path, chosen] : settings_.column_names) {
    if (is_name(settings_.column_name(chosen)) && !member.is_twin_of(path)) return path;
  }
  return {};
}

void Allotment::settle(ColumnClaim& claim) {
  const FlatMember& member = *claim.member;
  if (const Reservation* own = reservation_of(member); own != nullptr && take_reserved(claim, *own)) return;
  const uint32_t column = member.find_column(settings_, table_);
  Answer answer = ask(claim, column != Table::absent ? table_[column].name : member.first_choice(table_), true);
  for (size_t attempt = 0; answer == Answer::taken; ++attempt)
    answer = ask(claim, member.name_beside_rival(settings_, attempt), true);
  for (size_t attempt = 0; answer != Answer::granted; ++attempt)
    answer = ask(claim, member.name_beside_twin(settings_, attempt), false);
}

// A key's own member takes its column from a twin, too.
bool Allotment::take_reserved(ColumnClaim& claim, const Reservation& reservation) {
  const FlatMember& member = *claim.member;
  const std::string& owner = owner_in(table_, reservation.column);
  if (reservation.is_key && member.is_twin_of(owner)) {
    seats_.try_emplace(settings_.hash_of_column(reservation.column), Seat{member.path});
  } else if (reservation.is_key && !owner.empty() && claim.has_value()) {
    throw Error::data({fmt::format("the key {} is a member here, but the key's column {} holds the member {}",
                                   quote(reservation.named.text), quote(reservation.column), owner),
                       fmt::format("set manage_schema's primary_key to {} if that is the key; if not, drop the table, "
                                   "and give that member another column with column_names",
                                   owner)});
  }
  return ask(claim, reservation.column, true) == Answer::granted;
}

Allotment::Answer Allotment::ask(ColumnClaim& claim, const std::string& name, bool shares_with_twins) {
  const FlatMember& member = *claim.member;
  const auto refuse = [&](const std::string& rival, Answer answer) {
    if (claim.rival.empty()) claim.rival = rival;
    return answer;
  };
  const uint64_t hash = &name == &member.name ? member.name_hash : settings_.hash_of_column(name);
  const Column* column = table_.find(hash) != Table::absent ? &table_[table_.find(name)] : nullptr;
  const auto seated = seats_.find(hash);
  Seat seat = seated != seats_.end() ? seated->second : Seat{column != nullptr ? column->owner : ""};
  if (seat.owner.empty()) {
    if (const std::string other = reserved_for(member, hash); !other.empty()) return refuse(other, Answer::taken);
    seat.owner = member.path;
  }
  if (shares_with_twins ? !member.is_twin_of(seat.owner) : seat.owner != member.path)
    return refuse(seat.owner, Answer::taken);
  if (claim.has_value() && seat.valued != nullptr) {
    if (!bring_the_same(claim, *seat.valued)) return refuse(seat.valued->member->path, Answer::differs_from_twin);
    claim.is_repeat = true;
  } else if (claim.has_value()) {
    seat.valued = &claim;
  }
  claim.name = column != nullptr ? column->name : name;
  claim.owner = seat.owner;
  seats_.insert_or_assign(hash, std::move(seat));
  return Answer::granted;
}

}  // namespace distributary
