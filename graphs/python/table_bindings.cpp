#include <memory>

#include "distributary/arrow_abi.h"
#include "graphs/python/bindings.h"
#include "graphs/python/table.h"

namespace distributary::python {
namespace {

// A reader that has taken the stream has cleared `release`.
void free_stream(void* pointer) noexcept {
  const std::unique_ptr<ArrowArrayStream> stream(static_cast<ArrowArrayStream*>(pointer));
  if (stream->release != nullptr) stream->release(stream.get());
}

// The interface lets a producer ignore the schema that is asked for; the reader then casts.
nb::capsule stream_of(const PythonTable& table, nb::handle /*requested_schema*/) {
  nb::capsule capsule(new ArrowArrayStream{}, "arrow_array_stream", free_stream);
  table.rows->export_stream(static_cast<ArrowArrayStream*>(capsule.data()));
  return capsule;
}

}  // namespace

void bind_table(nb::module_& module) {
  nb::class_<PythonTable>(module, "Table", "Rows of one stream, which any Arrow reader takes without a copy.")
      .def("__arrow_c_stream__", stream_of, nb::arg("requested_schema") = nb::none())
      .def("__len__", [](const PythonTable& table) { return table.rows->rows(); })
      .def("__repr__", [](const PythonTable& table) {
        return nb::str("<distributary.Table of {} rows>").format(table.rows->rows());
      });
}

}  // namespace distributary::python
