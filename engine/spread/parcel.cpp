// A parcel is each table's changes, with the row after each, then a JSON header, then the header's size.
#include "engine/spread/parcel.h"

#include <unordered_map>

#include "engine/columnar/row_format.h"
#include "engine/spread/wire.h"

namespace distributary {
namespace {

// Its pointers mean nothing to the receiver.
struct PackedChange {
  Change change;
  uint64_t layout;  // In the header's list, from 1.
};

class Packer {
 public:
  std::string pack(PartItem batch, std::span<const TableBatch* const> tables) {
    size_t size = size_t{64} << 10;
    for (const TableBatch* table : tables) size += table->bytes;
    bytes_.reserve(size);
    Json sections = Json::array();
    for (const TableBatch* table : tables) sections.items().push_back(pack_section(*table));
    const std::string header = Json::object({{"part", batch.first},
                                             {"batch", batch.second},
                                             {"tables", std::move(tables_)},
                                             {"layouts", std::move(layouts_)},
                                             {"sections", std::move(sections)}})
                                   .dump();
    bytes_ += header;
    bytes_ += bytes_of(uint64_t{header.size()});
    return std::move(bytes_);
  }

 private:
  Json pack_section(const TableBatch& table) {
    const std::span<const Change> changes = table.changes->list;
    const RowLayout* layout = nullptr;
    uint32_t number = 0;
    for (size_t at = 0; at < changes.size(); ++at) {
      prefetch_row_after(changes, at);
      const Change& change = changes[at];
      if (std::exchange(layout, change.layout) != change.layout) number = layout != nullptr ? number_of(*layout) : 0;
      bytes_ += bytes_of(PackedChange{change, number});
      bytes_ += change.bytes();
    }
    Json stretches = Json::array();
    for (const TableBatch::Stretch& stretch : table.stretches)
      stretches.items().push_back(Json::array({stretch.segment, stretch.first, *stretch.file}));
    return Json::object({{"stream", table.table->lineage.stream},
                         {"source", table.table->lineage.source},
                         {"facts", Json::array({table.facts.begin(), table.facts.end()})},
                         {"lineage", table.lineage ? table.lineage->json() : Json()},
                         {"definition", table.definition ? Json(index_of(*table.definition)) : Json()},
                         {"changes", changes.size()},
                         {"stretches", std::move(stretches)}});
  }

  size_t index_of(const Table& table) {
    const auto [index, is_new] = table_indexes_.try_emplace(table.fingerprint(), table_indexes_.size());
    if (is_new) tables_.items().push_back(to_wire(table));
    return index->second;
  }

  uint32_t number_of(const RowLayout& layout) {
    const auto [number, is_new] = layout_numbers_.try_emplace(&layout, layout_numbers_.size() + 1);
    if (is_new) {
      layouts_.items().push_back(
          Json::object({{"table", index_of(*layout.table)},
                        {"left_out", Json::array({layout.left_out.begin(), layout.left_out.end()})}}));
    }
    return number->second;
  }

  std::string bytes_;
  Json tables_ = Json::array();
  Json layouts_ = Json::array();
  std::unordered_map<uint64_t, size_t> table_indexes_;
  std::unordered_map<const RowLayout*, uint32_t> layout_numbers_;
};

void append_section(TableBatch& whole, const TableBatch& section) {
  if (section.lineage) whole.lineage = section.lineage;
  if (section.definition) whole.definition = section.definition;
  whole.spilled.insert(whole.spilled.end(), section.spilled.begin(), section.spilled.end());
  for (const TableBatch::Stretch& stretch : section.stretches) {
    const TableBatch::Stretch* last = whole.stretches.empty() ? nullptr : &whole.stretches.back();
    if (last == nullptr || last->segment != stretch.segment || *last->file != *stretch.file)
      whole.stretches.push_back({stretch.segment, whole.count + stretch.first, stretch.file});
  }
  whole.facts.insert(section.facts.begin(), section.facts.end());
  whole.count += section.count;
  whole.bytes += section.bytes;
}

}  // namespace

std::string pack_parcel(PartItem batch, std::span<const TableBatch* const> tables) {
  return Packer().pack(batch, tables);
}

void ParcelStack::add(std::string_view parcel) {
  parcel.remove_suffix(sizeof(uint64_t));
  const Json header = parse_wire(parcel.substr(parcel.size() - read_as<uint64_t>(parcel.data() + parcel.size())));
  const PartItem batch(number_in(header["part"]), number_in(header["batch"]));

  std::vector<TablePtr> tables;
  for (const Json& listed : header["tables"].items()) {
    const auto table = std::make_shared<const Table>(table_from_wire(listed, names_ignore_case_));
    tables.push_back(tables_.try_emplace(table->fingerprint(), table).first->second);
  }
  std::vector<const RowLayout*> layouts{nullptr};
  for (const Json& listed : header["layouts"].items()) {
    const TablePtr& table = tables[number_in(listed["table"])];
    RowLayout layout{table, table->fingerprint(), {}};
    for (const Json& column : listed["left_out"].items()) layout.left_out.push_back(number_in<uint32_t>(column));
    std::shared_ptr<const RowLayout>& known = layouts_[{layout.fingerprint, layout.left_out}];
    if (!known) known = std::make_shared<RowLayout>(std::move(layout));
    layouts.push_back(known.get());
  }

  const char* at = parcel.data();
  std::vector<Change> changes;
  for (const Json& listed : header["sections"].items()) {
    Target& target = targets_[listed["stream"].text()];
    target.loaded.lineage = {listed["stream"].text(), listed["source"].text()};
    TableBatch& section = target.sections[batch];
    for (const Json& fact : listed["facts"].items()) section.facts.insert(fact.text());
    if (!listed["lineage"].is(Kind::null)) section.lineage = Lineage::from(listed["lineage"]);
    if (!listed["definition"].is(Kind::null)) section.definition = tables[number_in(listed["definition"])];
    for (const Json& stretch : listed["stretches"].items()) {
      const std::vector<Json>& parts = stretch.items();
      section.stretches.push_back(
          {number_in(parts[0]), number_in(parts[1]), std::make_shared<std::string>(parts[2].text())});
    }
    changes.resize(section.count = number_in(listed["changes"]));
    for (Change& change : changes) {
      const auto packed = read_as<PackedChange>(at);
      change = packed.change;
      change.layout = layouts[packed.layout];
      change.data = at + sizeof packed;
      at += sizeof packed + change.bytes().size();
      section.bytes += sizeof change + change.bytes().size();
    }
    batch_->spool.put(changes, section.spilled);
  }
}

std::unique_ptr<Batch> ParcelStack::take() {
  for (auto& [stream, target] : targets_) {
    TableBatch& whole = batch_->tables.emplace_back();
    whole.table = &target.loaded;
    for (const auto& [batch, section] : std::exchange(target.sections, {})) append_section(whole, section);
    batch_->bytes += whole.bytes;
  }
  batch_->is_last = true;
  batch_->bytes_spilled = batch_->bytes;
  return std::move(batch_);
}

}  // namespace distributary
