// Runs the loader's transactions on a connection of its own.
#pragma once

#include <memory>
#include <string>

#include "engine/table/store.h"
#include "stages/postgres_output/names.h"

namespace distributary::postgres {

[[nodiscard]] std::unique_ptr<TableWriter> make_writer(const std::string& url, const Naming& naming);

}  // namespace distributary::postgres
