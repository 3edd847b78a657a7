#pragma once

#include <gmock/gmock.h>

#include "engine/engine.h"
#include "support/expect.h"
#include "tailrace/recording.h"
#include "tailrace/types.h"

namespace tailrace::test {

/// The SDK, logging to the topic /t of an engine.
class LiveEngine : public testing::Test {
 protected:
  explicit LiveEngine(size_t memory_limit = size_t{256} << 20)
      : engine({.memory_limit = memory_limit}) {
    EXPECT_TRUE(ok(recording.add_sink(engine.sink())));
  }

  /// On return, the engine has it.
  void log(const auto& message, const LogOptions& options) {
    ASSERT_TRUE(ok(recording.log("/t", message, options)));
    ASSERT_TRUE(ok(recording.flush()));
  }

  static engine::MessageRef at(Time time) { return {.topic = {"", "/t"}, .at = time}; }

  CacheStatistics cached(const std::string& view) const {
    return engine.statistics().resolvers[view];
  }

  engine::Engine engine;
  Recording recording{"views"};
};

}  // namespace tailrace::test
