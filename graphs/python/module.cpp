#include "graphs/python/bindings.h"

NB_MODULE(_native, module) {
  using namespace distributary::python;
  // A run that a daemon thread holds at exit is no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = DISTRIBUTARY_VERSION;
  translate_errors();
  survive_forks();
  bind_pipeline(module);
  bind_table(module);
  bind_run(module);
  bind_spread(module);
}
