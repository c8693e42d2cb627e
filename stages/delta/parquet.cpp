#include "stages/delta/parquet.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <string>

namespace distributary::delta {
namespace {

const Parquet& load() {
  // The RPATH of whatever holds this code leads to it.
  void* module = dlopen("libdistributary_parquet.so", RTLD_LAZY);
  if (module == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
    const std::string cause = dlerror();
    throw Error::configuration(
        {fmt::format("Delta tables need the Parquet module, which cannot be loaded: {}", cause),
         "keep bin/ and lib/ side by side; under pip, keep the pyarrow that was installed with it"});
  }
  return *reinterpret_cast<const Parquet* (*)()>(dlsym(module, "distributary_parquet"))();
}

}  // namespace

const Parquet& parquet() {
  static const Parquet& loaded = load();
  return loaded;
}

Error unreadable_parquet(const std::string& location, const std::exception& cause) {
  return Error::data(
      {fmt::format("cannot read this Parquet file: {}", cause.what()), "restore it from a complete copy", location});
}

}  // namespace distributary::delta
