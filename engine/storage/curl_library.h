// libcurl, loaded on first use: with the libraries that it needs, it would double the start-up of every run.
#pragma once

#include <curl/curl.h>

namespace distributary {

struct CurlLibrary {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_reset) easy_reset;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
};

// Throws if it is not installed.
[[nodiscard]] const CurlLibrary& curl_library();

}  // namespace distributary
