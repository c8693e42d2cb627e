// The command line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "distributary/pipeline.h"
#include "engine/stage/source.h"
#include "graphs/export/export.h"

namespace distributary {

struct Arguments {
  enum class Command : uint8_t { print, run, validate, explain, status, discover, export_tables };

  Command command = Command::print;
  std::string text;  // The help or version to print.
  std::string pipeline = {};
  std::vector<std::string> configs = {};  // Given in place of a pipeline, by Meltano.
  RunRequest request = {};
  bool profiles = false;
  bool prints_json = false;
  InputFormat format = InputFormat::singer;  // For discover, which has no pipeline to say it.
  ExportRequest export_request = {};
};

// Throws a configuration Error for bad usage.
[[nodiscard]] Arguments parse_arguments(int count, const char* const* words);

}  // namespace distributary
