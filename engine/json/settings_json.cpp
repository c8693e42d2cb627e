#include "engine/json/settings_json.h"

#include "engine/base/unicode.h"

namespace distributary {

Json to_json(const Setting& setting) {
  if (setting.form == Setting::Form::null) return {};
  if (setting.is_scalar()) {
    const std::string& text = setting.text;
    if (setting.form == Setting::Form::quoted || text.empty()) return text;
    if (equal_ignoring_ascii_case(text, "true") || equal_ignoring_ascii_case(text, "false"))
      return Json::boolean(text.size() == 4);
    const Json parsed = is_ascii_digit(text.back()) ? Json::parse(text).value_or(Json()) : Json();
    return parsed.is(Kind::integer) || parsed.is(Kind::number) ? parsed : text;
  }
  Json json = setting.form == Setting::Form::map ? Json::object() : Json::array();
  for (const Setting& child : setting.children) {
    json.is(Kind::object) ? json.members().push_back({child.key, to_json(child)})
                          : json.items().push_back(to_json(child));
  }
  return json;
}

Setting to_setting(const Json& json, const std::string& name, const std::string& path) {
  Setting setting;
  setting.place = setting.key_place = path.empty() ? name : name + ": " + path;
  if (json.is(Kind::null)) return setting;
  if (!is_container(json.kind())) {
    setting.form = json.is(Kind::string) ? Setting::Form::quoted : Setting::Form::plain;
    setting.text = json.text();
    return setting;
  }
  setting.form = json.is(Kind::object) ? Setting::Form::map : Setting::Form::list;
  for (const Json& item : json.items()) setting.children.push_back(to_setting(item, name, path));
  for (const auto& [key, value] : json.members()) {
    setting.children.emplace_back(to_setting(value, name, path.empty() ? key : (path + '.').append(key))).key = key;
  }
  return setting;
}

}  // namespace distributary
