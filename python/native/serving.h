#pragma once

#include "native/arguments.h"

namespace tailrace::python {

/// Only in a build that has tailrace::live.
void define_serving(nb::module_& module);

}  // namespace tailrace::python
