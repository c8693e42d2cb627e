// What each type of Singer message must hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/json/row.h"
#include "engine/singer/message_reader.h"
#include "engine/stage/chunk.h"

namespace distributary {

// Why a message that is valid JSON is not valid Singer, if it is not.
[[nodiscard]] std::optional<Problem> check_message(const Message& message, const Row& record, const Row& envelope);

// The files behind a BATCH message. Throws unless they are local JSON Lines.
[[nodiscard]] BatchFiles batch_files(const Json& message);
// Those of its files that are on this machine, in any format.
[[nodiscard]] std::vector<std::string> local_files_of(const Json& batch);

}  // namespace distributary
