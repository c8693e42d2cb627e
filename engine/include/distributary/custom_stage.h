// A stage of one's own, which edits or drops records one at a time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/json.h"

#pragma GCC visibility push(default)
namespace distributary {

// One record. Members that are not asked for are never decoded.
class RecordView {
 public:
  virtual ~RecordView() = default;

  [[nodiscard]] virtual const std::string& stream() const = 0;
  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  [[nodiscard]] virtual Json get(std::string_view name) const = 0;  // Null when absent.
  virtual void set(std::string_view name, const Json& value) = 0;
  virtual void erase(std::string_view name) = 0;
};

// Threads: both methods run on many at once.
// Order:   records come in no particular order, and one may come twice, so the result must depend on it alone.
class CustomStage {
 public:
  virtual ~CustomStage() = default;

  // Turns the JSON Schema of the records that come in into that of the records that go out.
  [[nodiscard]] virtual Json schema(Json schema) const { return schema; }
  // False filters the record out. A thrown Error makes it a bad record.
  [[nodiscard]] virtual bool apply(RecordView& record) const = 0;
};

// By the name that a pipeline calls them. A maker gets the stage's settings, and throws an Error to refuse them.
using CustomStages = std::map<std::string, std::function<std::unique_ptr<const CustomStage>(const Json& settings)>>;

}  // namespace distributary
#pragma GCC visibility pop
