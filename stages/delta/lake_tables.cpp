#include "stages/delta/lake_tables.h"

#include "engine/base/names.h"
#include "stages/delta/definition.h"
#include "stages/delta/restore.h"

namespace distributary::delta {

const LakeTables::FirstLook& LakeTables::look_at(const std::string& name, bool may_write) {
  if (const std::lock_guard lock(mutex_); looks_.contains(name)) return looks_.at(name);
  Snapshot snapshot(*store_, root_ + '/' + name);
  snapshot.refresh();
  FirstLook look{snapshot.root(), snapshot.protocol(), "", {}};
  if (snapshot.exists()) {
    const Json metadata = snapshot.metadata();
    look.metadata = metadata.dump();
    const Definition definition(metadata, snapshot.root());
    if (const std::optional<Lineage> lineage = definition.lineage())
      look.known = {{*lineage, definition.notes()}, marks_of(snapshot)};
  }
  const std::lock_guard lock(mutex_);
  if (may_write && snapshot.exists()) kept_.emplace(name, std::move(snapshot));
  return looks_.try_emplace(name, std::move(look)).first->second;
}

Snapshot& LakeTables::snapshot_of(const std::string& stream) {
  const std::string name = table_name(stream);
  const std::lock_guard lock(mutex_);
  if (auto kept = kept_.extract(name)) snapshots_.try_emplace(stream, std::move(kept.mapped()));
  return snapshots_.try_emplace(stream, *store_, root_ + '/' + name).first->second;
}

}  // namespace distributary::delta
