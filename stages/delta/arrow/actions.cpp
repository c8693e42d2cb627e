#include "stages/delta/arrow/actions.h"

#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>

#include <string>

#include "stages/delta/arrow/checked.h"

namespace distributary::delta {
namespace {

template <class ArrayType>
const ArrayType& as(const arrow::Array& array) {
  return static_cast<const ArrayType&>(array);
}

Json json_of(const arrow::Array& array, int64_t row);

Json object_of(const arrow::StructArray& array, int64_t row) {
  Json object = Json::object();
  for (int field = 0; field < array.num_fields(); ++field) {
    const std::string& name = array.type()->field(field)->name();
    // These repeat `stats` and `partitionValues`, in the table's own types.
    if (name.ends_with("_parsed") || array.field(field)->IsNull(row)) continue;
    object.members().push_back({name, json_of(*array.field(field), row)});
  }
  return object;
}

Json json_of(const arrow::Array& array, int64_t row) {
  if (array.IsNull(row)) return {};
  switch (array.type_id()) {
    case arrow::Type::BOOL:
      return Json::boolean(as<arrow::BooleanArray>(array).Value(row));
    case arrow::Type::INT32:
      return as<arrow::Int32Array>(array).Value(row);
    case arrow::Type::INT64:
      return as<arrow::Int64Array>(array).Value(row);
    case arrow::Type::STRING:
      return as<arrow::StringArray>(array).GetView(row);
    case arrow::Type::LARGE_STRING:
      return as<arrow::LargeStringArray>(array).GetView(row);
    case arrow::Type::STRING_VIEW:
      return as<arrow::StringViewArray>(array).GetView(row);
    case arrow::Type::STRUCT:
      return object_of(as<arrow::StructArray>(array), row);
    case arrow::Type::MAP: {
      const auto& map = as<arrow::MapArray>(array);
      Json object = Json::object();
      for (int64_t at = map.value_offset(row); at < map.value_offset(row + 1); ++at)
        object.members().push_back({json_of(*map.keys(), at).text(), json_of(*map.items(), at)});
      return object;
    }
    case arrow::Type::LIST: {
      const auto& list = as<arrow::ListArray>(array);
      Json items = Json::array();
      for (int64_t at = list.value_offset(row); at < list.value_offset(row + 1); ++at)
        items.items().push_back(json_of(*list.values(), at));
      return items;
    }
    default:
      throw std::runtime_error("a checkpoint has a field of type " + array.type()->ToString());
  }
}

void append(arrow::ArrayBuilder& builder, const Json& value) {
  if (value.is(Kind::null)) return checked(builder.AppendNull());
  const std::shared_ptr<arrow::DataType> type = builder.type();
  switch (type->id()) {
    case arrow::Type::BOOL:
      return checked(static_cast<arrow::BooleanBuilder&>(builder).Append(value.text() == "true"));
    case arrow::Type::INT32:
      return checked(static_cast<arrow::Int32Builder&>(builder).Append(std::stoi(value.text())));
    case arrow::Type::INT64:
      return checked(static_cast<arrow::Int64Builder&>(builder).Append(std::stoll(value.text())));
    case arrow::Type::STRUCT:
      checked(static_cast<arrow::StructBuilder&>(builder).Append());
      for (int field = 0; field < type->num_fields(); ++field)
        append(*builder.child(field), value[type->field(field)->name()]);
      return;
    case arrow::Type::MAP: {
      auto& map = static_cast<arrow::MapBuilder&>(builder);
      checked(map.Append());
      for (const auto& [name, item] : value.members()) {
        append(*map.key_builder(), name);
        append(*map.item_builder(), item);
      }
      return;
    }
    case arrow::Type::LIST: {
      auto& list = static_cast<arrow::ListBuilder&>(builder);
      checked(list.Append());
      for (const Json& item : value.items()) append(*list.value_builder(), item);
      return;
    }
    default:
      return checked(static_cast<arrow::StringBuilder&>(builder).Append(value.text()));
  }
}

std::shared_ptr<arrow::Schema> checkpoint_schema() {
  using arrow::field;
  using arrow::struct_;
  const auto& text = arrow::utf8();
  const auto& number = arrow::int64();
  const auto& flag = arrow::boolean();
  const auto texts = arrow::list(field("element", text));
  const auto map = arrow::map(text, text);
  const auto vector =
      struct_({field("storageType", text), field("pathOrInlineDv", text), field("offset", arrow::int32()),
               field("sizeInBytes", arrow::int32()), field("cardinality", number)});
  const auto file_action = [&](arrow::FieldVector own) {
    own.insert(own.begin(),
               {field("path", text), field("partitionValues", map), field("size", number), field("dataChange", flag)});
    own.insert(own.end(),
               {field("deletionVector", vector), field("baseRowId", number), field("defaultRowCommitVersion", number)});
    return struct_(own);
  };
  return arrow::schema({
      field("txn", struct_({field("appId", text), field("version", number), field("lastUpdated", number)})),
      field("add", file_action({field("modificationTime", number), field("stats", text), field("tags", map),
                                field("clusteringProvider", text)})),
      field("remove", file_action({field("deletionTimestamp", number), field("extendedFileMetadata", flag)})),
      field("metaData", struct_({field("id", text), field("name", text), field("description", text),
                                 field("format", struct_({field("provider", text), field("options", map)})),
                                 field("schemaString", text), field("partitionColumns", texts),
                                 field("configuration", map), field("createdTime", number)})),
      field("protocol", struct_({field("minReaderVersion", arrow::int32()), field("minWriterVersion", arrow::int32()),
                                 field("readerFeatures", texts), field("writerFeatures", texts)})),
      field("domainMetadata", struct_({field("domain", text), field("configuration", text), field("removed", flag)})),
  });
}

}  // namespace

void add_actions(const arrow::RecordBatch& rows, std::vector<Json>& actions) {
  const std::vector<std::shared_ptr<arrow::Array>>& columns = rows.columns();
  for (int64_t row = 0; row < rows.num_rows(); ++row) {
    for (int column = 0; column < rows.num_columns(); ++column) {
      const arrow::Array& array = *columns[static_cast<size_t>(column)];
      if (array.IsValid(row)) actions.emplace_back(Json::object()).set(rows.column_name(column), json_of(array, row));
    }
  }
}

std::shared_ptr<arrow::RecordBatch> rows_of(const std::vector<Json>& actions) {
  const std::shared_ptr<arrow::Schema> schema = checkpoint_schema();
  const auto builder = checked(arrow::RecordBatchBuilder::Make(schema, arrow::default_memory_pool()));
  for (const Json& action : actions) {
    for (int column = 0; column < schema->num_fields(); ++column)
      append(*builder->GetField(column), action[schema->field(column)->name()]);
  }
  return checked(builder->Flush());
}

}  // namespace distributary::delta
