#pragma once

#include "native/gil.h"

namespace tailrace::python {

/// A function that calls `method` on the one value of the dict `holder`, or if that is empty, on
/// what `make()` returns. In Python, passing arguments on would take longer than a log call.
nb::object forward(nb::handle method, const nb::dict& holder, nb::handle make, nb::handle doc);

}  // namespace tailrace::python
