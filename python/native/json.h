#pragma once

#include <string>

#include "native/shape.h"

namespace tailrace::python {

/// Appends a dict or dataclass as JSON. An error names the value that JSON or `shape` cannot hold.
void append_json(std::string& out, nb::handle message, const Shape& shape);

}  // namespace tailrace::python
