// Checks that the archive has the streams and properties that the settings name.
//
// That is only certain at the end of the input, as a later SCHEMA or record may bring a property. But if the stream
// declares a lookalike that the settings do not name, its first record is proof enough.
//
// Threads: workers may look up streams and read the atomics. The note_ methods are for Checkpoints, so they are serial
// and never see a wrong guess.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stages/select/selection.h"

namespace distributary {

struct SoughtProperty {
  Demand demand;
  std::atomic<bool> found = false;
};

struct SoughtStream {
  Demand demand;
  std::map<std::string, SoughtProperty> properties;  // By dotted path.
  std::set<std::string> other_properties;            // To suggest from.
  std::atomic<bool> had_record = false;

  // Throws if a property is now as good as known to be misspelled.
  void note_first_record(const std::vector<std::string>& member_names);
};

class Audit {
 public:
  Audit(const std::vector<Demand>& demands, std::string place);

  // Null for a stream that the settings do not name.
  [[nodiscard]] SoughtStream* sought(const std::string& stream);
  void note_stream(const std::string& name, bool selected, const Outline& declared);
  // Throws with all that is missing.
  void finish() const;

 private:
  [[nodiscard]] std::optional<Problem> explain_absence(const Demand& demand) const;

  std::string place_;
  std::map<std::string, SoughtStream> sought_;
  std::map<std::string, bool> selected_;  // For each stream that has arrived.
};

}  // namespace distributary
