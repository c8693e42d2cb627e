#include "engine/storage/curl_library.h"

#include "distributary/error.h"

namespace distributary {

CurlLibrary::CurlLibrary() {
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
    throw Error::data({"libcurl failed to start", "check that it and its TLS library are installed whole"});
}

const CurlLibrary& curl_library() {
  static const CurlLibrary curl;
  return curl;
}

}  // namespace distributary
