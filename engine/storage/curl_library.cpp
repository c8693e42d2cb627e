#include "engine/storage/curl_library.h"

#include <dlfcn.h>

#include <string>

#include "distributary/error.h"

namespace distributary {
namespace {

void* checked(void* loaded) {
  if (loaded != nullptr) return loaded;
  const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own message.
  throw Error::data({std::string("cannot load libcurl: ") + cause, "install it; on Debian it is libcurl4"});
}

template <class Function>
void find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(checked(dlsym(library, name)));
}

CurlLibrary load() {
  void* library = checked(dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL));
  CurlLibrary curl{};
  find(library, "curl_easy_init", curl.easy_init);
  find(library, "curl_easy_reset", curl.easy_reset);
  find(library, "curl_easy_setopt", curl.easy_setopt);
  find(library, "curl_easy_perform", curl.easy_perform);
  find(library, "curl_easy_getinfo", curl.easy_getinfo);
  find(library, "curl_easy_strerror", curl.easy_strerror);
  find(library, "curl_slist_append", curl.slist_append);
  find(library, "curl_slist_free_all", curl.slist_free_all);
  decltype(&curl_global_init) global_init = nullptr;
  find(library, "curl_global_init", global_init);
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
    throw Error::data({"libcurl failed to start", "check that it and its TLS library are installed whole"});
  return curl;
}

}  // namespace

const CurlLibrary& curl_library() {
  static const CurlLibrary curl = load();
  return curl;
}

}  // namespace distributary
