#include <utility>

#include "distributary/pipeline.h"

namespace distributary {

PipelineBuilder::PipelineBuilder(CustomStages custom)
    : settings_(Json::object({{"stages", Json::array()}})), custom_(std::move(custom)) {}

PipelineBuilder& PipelineBuilder::input(Settings settings) {
  settings_.set("input", Json::object(std::move(settings)));
  return *this;
}

PipelineBuilder& PipelineBuilder::stage(const std::string& name, Settings settings) {
  settings_.find("stages")->items().push_back(Json::object({{name, Json::object(std::move(settings))}}));
  return *this;
}

PipelineBuilder& PipelineBuilder::output(Settings settings) {
  settings_.set("output", Json::object(std::move(settings)));
  return *this;
}

PipelineBuilder& PipelineBuilder::errors(Settings settings) {
  settings_.set("errors", Json::object(std::move(settings)));
  return *this;
}

Pipeline PipelineBuilder::build() const { return Pipeline::from_json(settings_, "pipeline", custom_); }

}  // namespace distributary
