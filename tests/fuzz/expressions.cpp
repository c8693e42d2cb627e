// The input is an expression, which is parsed, typed, compiled and evaluated for one record.
#include "engine/json/scanner.h"
#include "stages/map/expression/expression.h"
#include "stages/map/expression/result_type.h"
#include "stages/map/python/json_module.h"
#include "tests/fuzz/strict_json.h"
#include "tests/fuzz/targets.h"

namespace distributary::fuzz {
namespace {

// The members that tests/command/random_expressions.py names.
constexpr std::string_view sample_record =
    R"({"id":1,"i":-7,"j":123456789012345678901234567890,"d":19.90,"e":1e-7,"small":2,"s":" Stra\u00dfe \ud83d ",)"
    R"("t":"a,b ΣΑΣ","flag":true,"nothing":null,"at":"2024-02-29T23:59:59.5+05:30","tags":["b","a"],)"
    R"("o":{"name":"n","size":0.5,"deep":{"n":[1]}}})";
constexpr std::string_view sample_schema =
    R"({"properties":{"i":{"type":"integer"},"d":{"type":["number"]},"s":{"type":"string"},"flag":{"type":"boolean"},)"
    R"("nothing":{"type":["string","null"]},"tags":{"type":"array","items":{"type":"string"}},)"
    R"("o":{"type":"object","properties":{"name":{"type":"string"},"size":{"type":"number"}}}}})";

}  // namespace

void expressions(std::string_view bytes) {
  // Lower limits than a run's, so that an input which reaches one is still quick.
  constexpr size_t heap_bytes = size_t{1} << 20;
  constexpr uint64_t steps = 10'000;
  static const Json schema = Json::parse(sample_schema).value_or(Json());
  static const Json config = Json::object({{"word", "wörd"}, {"rate", 1.085}, {"cent", 0.01}});
  if (!is_utf8(bytes)) return;

  FieldTable fields;
  Row row;
  Buffer text;
  require(Scanner(fields).document(sample_record, text, fields.add_root(), row), "the sample is JSON");
  python::Heap heap(heap_bytes);
  python::Heap constants(heap_bytes);
  python::Runtime runtime{.heap = &heap, .fields = &fields, .record_seed = [] { return uint64_t{1}; }};
  std::string result;
  try {
    const python::Node tree = python::parse(bytes);
    std::ignore = python::result_type(tree, schema, config, "s");
    heap.keeps_identity = python::has_effect(tree, python::Effect::mutates);
    python::Expression expression(tree, {&runtime, &constants, &config, "stream", "stream", "s", heap.keeps_identity},
                                  schema["properties"]);
    python::Frame frame{.runtime = runtime, .row = &row, .steps = python::Frame::max_steps - steps};
    python::write_result(runtime, expression.evaluate(frame), result);
  } catch (const python::Exception&) {
    return;
  }
  require(is_json(result), "the result is valid JSON");
}

}  // namespace distributary::fuzz
