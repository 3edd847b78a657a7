#pragma once

#include "source/reader_options.h"

namespace tailrace::engine {

/// For the fronts, which do not see the sources.
using ReaderOptions = source::ReaderOptions;

}  // namespace tailrace::engine
