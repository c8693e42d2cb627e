// Signature Version 4. libcurl can sign too, but what it signs differs from one of its releases to the next.
#pragma once

#include "engine/storage/aws_settings.h"
#include "engine/storage/http.h"

namespace distributary {

// Adds the headers that authorise `request`. Its URL has a path, and is encoded as by url.h.
void sign_for_s3(HttpRequest& request, const AwsSettings& settings);

}  // namespace distributary
