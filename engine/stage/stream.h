#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/schema/schema.h"

namespace distributary {

class Deriver;
struct Setting;

// How a derived stream got its name.
struct Origin {
  Deriver* deriver;
  std::string parent;  // The stream that reached the deriving stage.
  std::string key;     // The deriver's own text for what it found in the record.
  std::string name;
  std::shared_ptr<const Origin> previous;  // Set when the parent is derived too.
};

// A stream at one point of the pipeline, under one version of its schema.
struct Stream {
  std::string name;
  SchemaPtr schema;
  std::string source;  // The name that its records had in the input.
  // Streams that reach the sink under one name are merged if this is the same too, and are otherwise an error.
  std::string identity;
  std::shared_ptr<const Origin> origin = nullptr;  // Null unless derived.
  const Setting* rider = nullptr;                  // See Stage::riders().
  uint32_t id = 0;  // Set at the sink: small, and the same for every worker and schema version.
};

// The part of a stage that names streams after record content. Called serially, in input order; may throw.
class Deriver {
 public:
  virtual ~Deriver() = default;

  [[nodiscard]] virtual std::string name_template() const = 0;
  // For messages, as in `tenant = "acme"`.
  [[nodiscard]] virtual std::string describe(const Origin& origin) const = 0;
  // A stream is about to be written for the first time.
  virtual void admit(const Origin& origin, const std::string& source) = 0;
  // The input has an ACTIVATE_VERSION for `source`.
  virtual void activate(const std::string& source) = 0;
  // Stores what later runs need to know. Unless `now`, it may wait for a later call.
  virtual void save(bool now) = 0;
};

}  // namespace distributary
