// The parts of `distributary._native`. Text crosses as bytes, as paths, and so messages, need not be UTF-8.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "distributary/error.h"

namespace distributary::python {

namespace nb = nanobind;

inline std::string from_bytes(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

// A `distributary.Problem`.
nb::object to_python(const Problem& problem);
// A `distributary.Error`.
nb::object to_python(const Error& error);

// From here on, an Error that leaves any bound function is raised as a `distributary.Error`.
void translate_errors();
void bind_pipeline(nb::module_& module);
void bind_run(nb::module_& module);
void bind_spread(nb::module_& module);
void bind_table(nb::module_& module);
void survive_forks();

}  // namespace distributary::python
