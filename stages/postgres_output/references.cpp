#include "stages/postgres_output/references.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace distributary::postgres {

bool has_foreign_keys(Connection& connection) {
  return connection.run("SELECT FROM pg_constraint WHERE contype = 'f' LIMIT 1").rows() != 0;
}

std::vector<size_t> parents_first(Connection& connection, std::span<const Address> tables) {
  std::string listed;
  for (const Address& table : tables) listed += (listed.empty() ? "" : ", ") + literal(table.sql());
  const Result references = connection.run(
      fmt::format("WITH wanted AS (SELECT at - 1 AS at, to_regclass(name) AS id FROM unnest(ARRAY[{}]) WITH ORDINALITY "
                  "t(name, at)) "
                  "SELECT child.at, parent.at, condeferred FROM pg_constraint JOIN wanted child ON child.id = conrelid "
                  "JOIN wanted parent ON parent.id = confrelid WHERE contype = 'f' AND conrelid <> confrelid",
                  listed));

  // How many parents a table still waits for, by references that are checked at once, and at the commit.
  std::map<size_t, std::pair<size_t, size_t>> waiting;
  std::multimap<size_t, size_t*> counts_by_parent;
  for (int row = 0; row < references.rows(); ++row) {
    auto& [immediate, deferred] = waiting[std::stoul(std::string(references.at(row, 0)))];
    const size_t parent = std::stoul(std::string(references.at(row, 1)));
    waiting.try_emplace(parent);
    ++*counts_by_parent.emplace(parent, references.at(row, 2) == "t" ? &deferred : &immediate)->second;
  }
  std::vector<size_t> left;
  left.reserve(waiting.size());
  for (const auto& [table, counts] : waiting) left.push_back(table);
  // In a cycle none waits for nothing, and it is broken at a deferred reference.
  for (auto next = left.begin(); next != left.end(); ++next) {
    std::iter_swap(next, std::ranges::min_element(next, left.end(), {}, [&](size_t table) { return waiting[table]; }));
    for (auto [count, end] = counts_by_parent.equal_range(*next); count != end; ++count) --*count->second;
  }
  return left;
}

}  // namespace distributary::postgres
