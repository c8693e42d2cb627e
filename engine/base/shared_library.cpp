#include "engine/base/shared_library.h"

#include <dlfcn.h>

#include <utility>

#include "distributary/error.h"

namespace distributary {

SharedLibrary::SharedLibrary(std::string file, std::string package)
    : file_(std::move(file)),
      package_(std::move(package)),
      handle_(checked(dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL))) {}

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const { return {checked(dlsym(handle_, name))}; }

void* SharedLibrary::checked(void* loaded) const {
  if (loaded != nullptr) return loaded;
  const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own message.
  throw Error::data({"cannot load " + file_ + ": " + cause, "install it; on Debian it is " + package_});
}

}  // namespace distributary
