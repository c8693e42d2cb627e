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
  explicit Packer(const std::function<ParcelInput(const Reach&)>& input_of) : input_of_(input_of) {}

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
                                             {"inputs", std::move(inputs_)},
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
    for (const auto& [reach, first, file] : table.stretches)
      stretches.items().push_back(Json::array({reach != nullptr ? Json(index_of(*reach)) : Json(), first, *file}));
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

  size_t index_of(const Reach& reach) {
    const auto [index, is_new] = input_indexes_.try_emplace(&reach, input_indexes_.size());
    if (is_new) {
      const auto [number, is_batch_file] = input_of_(reach);
      inputs_.items().push_back(
          Json::object({{"number", number}, {"is_batch_file", is_batch_file}, {"mark", to_wire(reach.mark)}}));
    }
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

  const std::function<ParcelInput(const Reach&)>& input_of_;
  std::string bytes_;
  Json tables_ = Json::array();
  Json layouts_ = Json::array();
  Json inputs_ = Json::array();
  std::unordered_map<uint64_t, size_t> table_indexes_;
  std::unordered_map<const Reach*, size_t> input_indexes_;
  std::unordered_map<const RowLayout*, uint32_t> layout_numbers_;
};

void append_section(TableBatch& whole, const TableBatch& section) {
  if (section.lineage) whole.lineage = section.lineage;
  if (section.definition) whole.definition = section.definition;
  whole.spilled.insert(whole.spilled.end(), section.spilled.begin(), section.spilled.end());
  for (const auto& [reach, first, file] : section.stretches) {
    if (whole.stretches.empty() || whole.stretches.back().reach != reach || *whole.stretches.back().file != *file)
      whole.stretches.push_back({reach, whole.count + first, file});
  }
  whole.facts.insert(section.facts.begin(), section.facts.end());
  whole.count += section.count;
  whole.bytes += section.bytes;
}

}  // namespace

std::string pack_parcel(PartItem batch, std::span<const TableBatch* const> tables,
                        const std::function<ParcelInput(const Reach&)>& input_of) {
  return Packer(input_of).pack(batch, tables);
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
  std::vector<const Reach*> reaches;
  for (const Json& input : header["inputs"].items()) reaches.push_back(reach_of(batch, input));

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
      const Json& input = stretch.items()[0];
      section.stretches.push_back({input.is(Kind::null) ? nullptr : reaches[number_in(input)],
                                   number_in(stretch.items()[1]),
                                   std::make_shared<std::string>(stretch.items()[2].text())});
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

// An input's last batch has the mark of the whole of it.
const Reach* ParcelStack::reach_of(PartItem batch, const Json& input) {
  Mark mark = mark_from_wire(input["mark"]);
  Latest& latest = inputs_[{batch.first, number_in<uint32_t>(input["number"])}];
  if (latest.reach == nullptr) {
    const Input file(mark.file, reopen_(mark.file, flag_in(input["is_batch_file"])));
    latest.reach = &batch_->reaches.emplace_back(Reach{std::make_shared<Track>(file, "", std::set<Mark::Key>()), {}});
  }
  if (batch.second >= latest.batch) {
    latest.batch = batch.second;
    latest.reach->mark = std::move(mark);
  }
  return latest.reach;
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
