#include <exception>

#include "graphs/python/bindings.h"

namespace distributary::python {
namespace {

nb::object in_errors_module(const char* name) { return nb::module_::import_("distributary._errors").attr(name); }

}  // namespace

nb::object to_python(const Problem& problem) {
  const Position position = problem.position();
  return in_errors_module("problem_from")(to_bytes(problem.cause), to_bytes(problem.remedy), to_bytes(problem.place),
                                          to_bytes(position.file), position.line, position.column);
}

nb::object to_python(const Error& error) {
  nb::list problems;
  for (const Problem& problem : error.problems()) problems.append(to_python(problem));
  return in_errors_module(error.blame() == Error::Blame::data ? "DataError" : "ConfigurationError")(*problems);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      const nb::object raised = to_python(error);
      PyErr_SetObject(raised.type().ptr(), raised.ptr());
    }
  });
}

}  // namespace distributary::python
