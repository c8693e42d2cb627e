#include "stages/select/catalog_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "distributary/error.h"
#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "engine/json/json_file.h"
#include "engine/json/strings.h"
#include "engine/schema/schema.h"

namespace distributary {
namespace {

class EntryReader {
 public:
  EntryReader(const std::string& file, size_t number) : file_(file), entry_(fmt::format("entry {}", number)) {}

  ListedStream read(const Json& entry) {
    if (!entry.is(Kind::object)) refuse("it is not an object", R"(write it as {"stream": ..., "metadata": [...]})");
    ListedStream stream;
    read_names(entry, stream);
    stream.has_row_count = entry.find("row_count") != nullptr;
    stream.schema.add(optional(entry, "schema", Kind::object, "an object"));
    for (const Json& path : optional(entry, "partly_declared", Kind::array, "a list").items()) {
      if (Path names = names_in(path); !names.empty()) stream.partly_declared.insert(std::move(names));
    }
    for (const Json& node : optional(entry, "metadata", Kind::array, "a list").items()) read_node(node, stream);
    return stream;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
    throw Error::configuration({fmt::format("in the catalog's {}, {}", entry_, cause), remedy, file_});
  }

  const Json& optional(const Json& object, std::string_view key, Kind kind, std::string_view what) const {
    const Json& value = object[key];
    if (!value.is(kind) && !value.is(Kind::null)) {
      refuse(fmt::format("{} cannot be {}", quote(key),
                         is_container(value.kind()) ? fmt::format("an {}", name_of(value.kind())) : value.dump()),
             fmt::format("make it {}", what));
    }
    return value;
  }

  void read_names(const Json& entry, ListedStream& stream) {
    const auto name = [&](std::string_view key) {
      const Json& value = optional(entry, key, Kind::string, "a name in quotes");
      return value.is(Kind::null) ? std::nullopt : std::optional(value.text());
    };
    const std::optional<std::string> source = name("source");
    std::optional<std::string> output = name("stream");
    if (!output) output = source ? source : name("tap_stream_id");
    if (!output) refuse(R"("stream" is missing)", "add the stream's name");
    stream.has_source = source.has_value();
    stream.name = *output;
    stream.source = source.value_or(stream.name);
    entry_ = "entry for " + quote(stream.source);
    if (stream.name.empty() && !stream.source.empty()) refuse(R"("stream" is empty)", "give the stream a name");
  }

  void read_node(const Json& node, ListedStream& stream) const {
    const Json& breadcrumb = node["breadcrumb"];
    if (!breadcrumb.is(Kind::array)) {
      refuse(R"(an item of "metadata" has no "breadcrumb" list)",
             R"(write it as {"breadcrumb": ["properties", NAME], "metadata": {"selected": false}})");
    }
    if (node.find("selected") != nullptr) {
      refuse(fmt::format(R"("selected" stands beside the breadcrumb {})", breadcrumb.dump()),
             R"(move it into that item's "metadata" object)");
    }
    const CatalogMark mark = read_mark(optional(node, "metadata", Kind::object, "an object"));
    Path path;
    const std::vector<Json>& steps = breadcrumb.items();
    for (size_t at = 0; at < steps.size(); at += 2) {
      // Taps pass over what is said of an array's elements. To deselect a member of theirs is the one sure meaning.
      for (; at > 0 && steps[at] == "items"; ++at) {
        if (mark.verdict() != false || at + 1 == steps.size()) return;
      }
      if (steps[at] != "properties" || at + 1 == steps.size() || !steps[at + 1].is(Kind::string)) {
        refuse(fmt::format("the breadcrumb {} leads to no property", breadcrumb.dump()),
               R"(write [] for the stream, and ["properties", "a", "properties", "b"] for a.b)");
      }
      path.push_back(steps[at + 1].text());
    }
    stream.marks[path] = mark;
  }

  [[nodiscard]] CatalogMark read_mark(const Json& metadata) const {
    const auto flag = [&](std::string_view key) {
      const Json& value = optional(metadata, key, Kind::boolean, "true or false, without quotes");
      return value.is(Kind::null) ? std::nullopt : std::optional(value == Json::boolean(true));
    };
    CatalogMark mark{.selected = flag("selected"), .selected_by_default = flag("selected-by-default")};
    if (const Json& inclusion = metadata["inclusion"]; !inclusion.is(Kind::null)) {
      const std::vector<std::string> names{"available", "automatic", "unsupported"};
      const auto found = std::ranges::find(names, inclusion.text());
      if (found == names.end())
        refuse(fmt::format(R"("inclusion" cannot be {})", inclusion.dump()), suggest(inclusion.text(), names));
      mark.inclusion = static_cast<CatalogMark::Inclusion>(found - names.begin());
    }
    return mark;
  }

  const std::string& file_;
  std::string entry_;
};

}  // namespace

std::vector<ListedStream> read_catalog(const std::string& path) {
  const Json catalog = read_json_file(path, "the catalog");
  if (!catalog["streams"].is(Kind::array)) {
    throw Error::configuration({R"(the catalog has no "streams" list)",
                                "make one with distributary discover, or with a tap's --discover", path});
  }
  std::vector<ListedStream> streams;
  for (const Json& entry : catalog["streams"].items())
    streams.push_back(EntryReader(path, streams.size() + 1).read(entry));
  return streams;
}

}  // namespace distributary
