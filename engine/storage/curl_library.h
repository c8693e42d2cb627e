#pragma once

#include <curl/curl.h>

#include "engine/base/shared_library.h"

namespace distributary {

struct CurlLibrary {
  CurlLibrary();

  SharedLibrary library{"libcurl.so.4", "libcurl4"};
  decltype(&curl_easy_init) easy_init = library["curl_easy_init"];
  decltype(&curl_easy_reset) easy_reset = library["curl_easy_reset"];
  decltype(&curl_easy_setopt) easy_setopt = library["curl_easy_setopt"];
  decltype(&curl_easy_perform) easy_perform = library["curl_easy_perform"];
  decltype(&curl_easy_getinfo) easy_getinfo = library["curl_easy_getinfo"];
  decltype(&curl_easy_strerror) easy_strerror = library["curl_easy_strerror"];
  decltype(&curl_slist_append) slist_append = library["curl_slist_append"];
  decltype(&curl_slist_free_all) slist_free_all = library["curl_slist_free_all"];
  decltype(&curl_global_init) global_init = library["curl_global_init"];
};

// Throws if it is not installed.
[[nodiscard]] const CurlLibrary& curl_library();

}  // namespace distributary
