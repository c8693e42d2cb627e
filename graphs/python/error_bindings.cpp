#include <exception>

#include "graphs/python/bindings.h"

namespace distributary::python {
namespace {

nb::object in_errors_module(const char* name) { return nb::module_::import_("distributary._errors").attr(name); }

void raise_in_python(const Error& error) {
  nb::list problems;
  for (const Problem& problem : error.problems()) problems.append(to_python(problem));
  const nb::object type = in_errors_module(error.blame() == Error::Blame::data ? "DataError" : "ConfigurationError");
  PyErr_SetObject(type.ptr(), type(*problems).ptr());
}

}  // namespace

nb::object to_python(const Problem& problem) {
  const Position position = problem.position();
  return in_errors_module("problem_from")(to_bytes(problem.cause), to_bytes(problem.remedy), to_bytes(problem.place),
                                          to_bytes(position.file), position.line, position.column);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise_in_python(error);
    }
  });
}

}  // namespace distributary::python
