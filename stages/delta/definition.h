// A Delta table's `metaData`, as a Table that can grow. What we do not know of it is carried along unchanged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/columnar/row_set.h"
#include "engine/table/notes.h"
#include "engine/table/store.h"

namespace distributary::delta {

enum class Period : uint8_t { day, month };
inline const std::vector<std::string> period_names{"day", "month"};
[[nodiscard]] std::string period_column(Period period);

[[nodiscard]] std::string random_uuid();

class Definition final : public GrowingTable {
 public:
  struct Partition {
    uint32_t column;
    // Set for a column of ours, which holds the start of the period that the column `of` lies in.
    std::optional<Period> period = {};
    std::string of = {};
  };

  // Of a new table, if `metadata` is null.
  explicit Definition(Json metadata, const std::string& location);

  [[nodiscard]] const Table& table() const override { return table_; }
  [[nodiscard]] const std::vector<Partition>& partitions() const { return partitions_; }
  [[nodiscard]] bool is_partition(uint32_t column) const override;
  [[nodiscard]] bool has_statistics(uint32_t column) const;
  [[nodiscard]] std::optional<Lineage> lineage() const;
  [[nodiscard]] TableNotes notes() const;
  [[nodiscard]] bool is_changed() const { return is_changed_; }
  [[nodiscard]] Json metadata() const;

  uint32_t find_or_add(const Column& column) override;
  // Its name stays. Whoever changes its type must rewrite the files.
  void replace(uint32_t index, Column column);
  void partition_by(Period period, const std::string& of);
  void set_lineage(const Lineage& lineage) { set_property("distributary.lineage", lineage.json().dump()); }
  void set_notes(const TableNotes& notes);
  // Notes the key and the timestamp column, whose statistics must be kept.
  void follow(const Table& wanted);

 private:
  [[nodiscard]] const Json& property(std::string_view name) const { return metadata_["configuration"][name]; }
  void set_property(std::string_view name, const std::string& value);
  [[nodiscard]] int64_t indexed_columns() const;

  Json metadata_;
  Json fields_;
  Table table_{true};
  std::vector<Partition> partitions_;
  bool is_changed_ = false;
};

}  // namespace distributary::delta
