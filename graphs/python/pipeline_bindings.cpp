#include <optional>

#include "distributary/pipeline.h"
#include "graphs/python/bindings.h"

namespace distributary::python {
namespace {

Pipeline load_pipeline(const nb::bytes& path) {
  const std::string own_path = from_bytes(path);
  const nb::gil_scoped_release released;
  return Pipeline::load(own_path);
}

Pipeline pipeline_from_json(const nb::bytes& text) {
  const std::string name = "<pipeline>";
  const std::optional<Json> settings = Json::parse(from_bytes(text));
  if (!settings) {
    throw Error::configuration({"the settings have text that is not UTF-8, or too many levels",
                                "correct them; `inputs` and `output` take any path", name});
  }
  return Pipeline::from_json(*settings, name);
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  nb::class_<Pipeline>(module, "Pipeline")
      .def_static("load", load_pipeline)
      .def_static("from_json", pipeline_from_json);
}

}  // namespace distributary::python
