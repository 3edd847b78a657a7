#pragma once

#include "native/gil.h"

namespace tailrace::python {

/// The package's own Python functions that this module calls, for all that need not be fast.
struct Helpers {
  nb::handle as_array;
  nb::handle as_colors;
  nb::handle as_plain_value;
  nb::handle classify;
  nb::handle describe;
  nb::handle duration_ns;
  nb::handle timestamp_ns;
};

/// Set when the module is imported, and never freed.
inline Helpers helpers;

}  // namespace tailrace::python
