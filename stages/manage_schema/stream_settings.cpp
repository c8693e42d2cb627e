#include "stages/manage_schema/stream_settings.h"

#include "engine/table/flattening.h"
#include "engine/table/member_path.h"
#include "stages/manage_schema/json_schema.h"

namespace distributary {

StreamSettings::StreamSettings(const Schema& schema, const ManageSettings& settings) {
  const Flattening flattening(schema);
  const size_t flatten = flattening.stage;
  usual_timestamp_column = NamedMember(settings, flatten, "timestamp").member.name;
  for (const auto& [name, property] : schema.body()["properties"].members()) {
    if (name.starts_with(object_hint)) continue;
    for (const Flattening::Source& source : flattening.sources_of(name, property)) {
      declared_paths_.try_emplace(name, source.path);
      const std::optional<ColumnType> type = declared_type(source.property, schema.body());
      declared.push_back({FlatMember(settings, name, source.path), type});
      if (type) declared_bases.emplace(source.path, type->base);
    }
  }

  if (settings.primary_key) {
    for (const std::string& text : *settings.primary_key) key.emplace_back(settings, flatten, text);
  } else {
    const std::vector<std::string> names = schema.keys();
    const std::vector<std::string> paths = flattening.key_paths(schema);
    for (size_t at = 0; at < names.size(); ++at)
      key.emplace_back(FlatMember(settings, names[at], paths[at]), paths[at] == names[at]);
  }

  const auto mention = [&](const char* setting, const std::string& text) -> NamedMember& {
    const std::string flat_name = settings.flat_namers[flatten](text);
    return mentions
        .emplace_back(Mention{setting, {settings, flatten, text}, flat_name, settings.column_name(flat_name)})
        .named;
  };
  if (settings.timestamp_column) timestamp = mention("timestamp_column", *settings.timestamp_column);
  for (const auto& [text, type] : settings.column_types) types.emplace_back(mention("column_types", text), type);
  for (const auto& [path, name] : settings.column_names) {
    NamedMember& named = mention("column_names", path);
    named.member = FlatMember(settings, name, path);
    named.may_be_column = false;
  }
}

std::string StreamSettings::path_of_flat(const std::string& name) const {
  const auto known = declared_paths_.find(name);
  return known != declared_paths_.end() ? known->second : path_text({name});
}

}  // namespace distributary
