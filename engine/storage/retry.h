// Sends a request again while its failure looks transient, after a growing, jittered wait or the server's Retry-After.
#pragma once

#include <functional>

#include "engine/storage/http.h"

namespace distributary {

constexpr int default_http_attempts = 8;

// Returns the last response, whose `sendings` counts all attempts. Waits that the server asks for use up no attempt,
// but end after five minutes in all.
[[nodiscard]] HttpResponse with_retries(
    const std::function<HttpResponse()>& send, int attempts = default_http_attempts,
    const std::function<bool(const HttpResponse&)>& is_transient = &HttpResponse::is_transient);

}  // namespace distributary
