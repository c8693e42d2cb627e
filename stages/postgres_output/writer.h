// Runs the loader's transactions on a connection of its own.
#pragma once

#include <memory>

#include "engine/table/store.h"
#include "stages/postgres_output/connection.h"
#include "stages/postgres_output/names.h"

namespace distributary::postgres {

[[nodiscard]] std::unique_ptr<TableWriter> make_writer(std::shared_ptr<Server> server, const TableStore& store,
                                                       const Naming& naming);

}  // namespace distributary::postgres
