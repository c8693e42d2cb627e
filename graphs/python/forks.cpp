// A child of fork() has none of oneTBB's threads, but would count on them, and inherit any lock that they held.
#include <oneapi/tbb/global_control.h>

#include <new>

#include "graphs/python/bindings.h"

namespace distributary::python {

void survive_forks() {
  // It also keeps the threads from one run to the next. It is never destroyed, as a run may be going on at exit.
  static auto& threads = *new tbb::task_scheduler_handle(tbb::attach{});
  // While a run is going on this does nothing, and the child then works on one thread.
  const nb::object end_threads = nb::cpp_function([] {
    if (threads) tbb::finalize(threads, std::nothrow);
  });
  const nb::object keep_threads = nb::cpp_function([] {
    if (!threads) threads = tbb::task_scheduler_handle(tbb::attach{});
  });
  nb::module_::import_("os").attr("register_at_fork")(nb::arg("before") = end_threads,
                                                      nb::arg("after_in_parent") = keep_threads,
                                                      nb::arg("after_in_child") = keep_threads);
}

}  // namespace distributary::python
