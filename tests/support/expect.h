#pragma once

#include <gtest/gtest.h>

#include <random>

#include "tailrace/status.h"

namespace tailrace::test {

/// For EXPECT_TRUE, so that a failure shows its message.
inline testing::AssertionResult ok(const Status& status) {
  return status.ok() ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << status.message();
}

template <typename T>
testing::AssertionResult ok(const Result<T>& result) {
  return ok(result.status());
}

/// The same numbers in every run.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  /// From 0 to `count`, less one.
  int64_t below(int64_t count) { return static_cast<int64_t>(engine_() % count); }
  bool one_in(int64_t count) { return below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tailrace::test
