#pragma once

#include "base/file.h"

namespace tailrace::source {

/// Tells a file from others, whatever its name, from its size and both its ends. The end of a
/// finished file has the CRCs of the rest.
struct Fingerprint {
  uint64_t hash = 0;
  uint64_t size = 0;
  bool ends_with_footer = false;
};

Result<Fingerprint> take_fingerprint(const InputFile& file);

}  // namespace tailrace::source
