#pragma once

#include <gmock/gmock.h>

#include "engine/look.h"
#include "support/expect.h"
#include "tailrace/recording.h"
#include "tailrace/types.h"
#include "views/scene_meshes.h"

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

  /// What a function of src/views says of the message at a time.
  template <typename View, typename... More>
  auto ask(const View& view, Time time, const More&... more)
      -> std::invoke_result_t<View, cache::Scope&, views::MessageQuery, More...> {
    engine::Look look(engine);
    TR_ASSIGN(const auto message, look.locate({.topic = {"", "/t"}, .at = time}));
    return view(look.scope(), message, more...);
  }

  auto meshes_at(Time time) { return ask(views::scene_meshes, time, std::nullopt); }

  CacheStatistics cached(const std::string& view) const {
    return engine.statistics().resolvers[view];
  }

  engine::Engine engine;
  Recording recording{"views"};
};

}  // namespace tailrace::test
