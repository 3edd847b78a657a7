#pragma once

#include <memory>

#include "base/problems.h"
#include "store/residency.h"

namespace tailrace::source {

/// What chunks need whenever they load, which may be long after their source has gone.
struct Context {
  std::shared_ptr<store::Residency> residency;
  std::shared_ptr<Problems> problems;
};

}  // namespace tailrace::source
