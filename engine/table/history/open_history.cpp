#include "engine/table/history/open_history.h"

#include <fmt/core.h>

#include <ctime>

#include "engine/base/hash.h"
#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/table/history/migration.h"
#include "engine/table/store.h"

namespace distributary {

uint64_t new_load_id() { return hash_of(random_name()) | uint64_t{1} << 63; }

const History& OpenHistory::known() {
  if (log_) return history_;
  log_ = std::make_unique<HistoryLog>(store.history());
  read_news();
  inputs_at_first_ = history_.inputs.size();
  append([&]() -> std::optional<HistoryEntry> {
    if (history_.id != 0) return std::nullopt;
    HistoryEntry entry = import_old_marks(store);
    entry.load = new_load_id();
    return entry.segments.empty() ? std::nullopt : std::optional(std::move(entry));
  });
  return history_;
}

void OpenHistory::read_news() {
  if (only_looks_ && history_.id != 0 && log_->is_empty()) return;
  for (HistoryEntry& entry : log_->read_news()) {
    if (!history_.apply(std::move(entry))) throw log_->damaged();
  }
}

void OpenHistory::append(const std::function<std::optional<HistoryEntry>()>& draft) {
  known();
  while (std::optional<HistoryEntry> entry = draft()) {
    entry->time = static_cast<uint64_t>(std::time(nullptr));
    if (only_looks_ || log_->append(*entry)) {
      if (!history_.apply(std::move(*entry))) throw log_->damaged();
      return;
    }
    read_news();
  }
}

Holdings OpenHistory::holdings_of(const std::string& stream, const StoredMarks& marks) {
  known();
  const bool is_old = marks.mark == TableMark() && !marks.old.empty();
  const std::optional<TableMark> mark = is_old ? migrated_mark(history_, stream, marks.old) : marks.mark;
  if (mark && !Holdings::fits(history_, *mark)) read_news();
  if (mark && Holdings::fits(history_, *mark)) return {history_, stream, *mark};
  throw Error::data(
      {fmt::format("the table {} has been parted from the history of its loads, so nothing shows which inputs it has",
                   quote(store.table_name(stream))),
       "bring back the history that belongs to it; or drop the table, or rebuild it with mode: replace",
       log_->where()});
}

}  // namespace distributary
