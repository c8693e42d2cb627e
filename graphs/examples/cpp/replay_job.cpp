// A batch job: `replay_job PIPELINE OUTPUT INPUT...`. Its pipelines may use one more stage, `- redact: {field: NAME}`.
#include <distributary/pipeline.h>

#include <iostream>
#include <memory>
#include <string>

namespace {

using distributary::Json;

// Replaces a string with a string, so the schema stays as it is.
class Redact final : public distributary::CustomStage {
 public:
  explicit Redact(const Json& settings) : field_(settings["field"].text()) {
    if (!settings["field"].is(distributary::Kind::string))
      throw distributary::Error::configuration({"redact has no field", "write `- redact: {field: email}`"});
  }

  bool apply(distributary::RecordView& record) const override {
    if (record.get(field_).is(distributary::Kind::string)) record.set(field_, "***");
    return true;
  }

 private:
  std::string field_;
};

}  // namespace

int main(int count, char** words) {
  if (count < 4) {
    std::cerr << "usage: replay_job PIPELINE OUTPUT INPUT...\n";
    return 2;
  }
  try {
    const auto pipeline = distributary::Pipeline::load(
        words[1], {{"redact", [](const Json& settings) { return std::make_unique<Redact>(settings); }}});
    distributary::RunRequest request;
    request.output.path = words[2];
    for (int word = 3; word < count; ++word) request.inputs.emplace_back(words[word]);
    request.controls.warn = [](const distributary::Problem& problem) {
      std::cerr << problem.render("warning") << '\n';
    };
    for (const auto& [stream, records] : pipeline.run(request).streams) std::cout << stream << ' ' << records << '\n';
  } catch (const distributary::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
