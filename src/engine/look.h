#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "engine/engine.h"
#include "views/message.h"

namespace tailrace::engine {

/// The message that a topic shows at a time.
struct MessageRef {
  TopicRef topic;
  std::string timeline{log_time_timeline};
  Time at = max_time;
};

/// One caller's look at an engine, which can tell when what it saw changes. For one thread, and for
/// a short while: from its first scope() on, it keeps the stores of that moment.
class Look {
 public:
  /// `stop` cancels what is computed for it.
  explicit Look(Engine& engine, std::stop_token stop = {});

  /// For calling the functions of src/views.
  cache::Scope& scope();
  /// What those take for a message. Fails on a recording, topic or timeline that there is not.
  Result<views::MessageQuery> locate(const MessageRef& message);
  /// The most bytes that the cache has room for in one answer.
  size_t room() const;

  /// Whether something failed that may work later, with no change of the engine.
  bool met_failure() const { return scope_ && !scope_->is_cacheable(); }

  /// Calls `on_change` once, on any thread, when what was read through scope() has changed. If
  /// that is not known, any change of the engine since this look began counts. `on_change` may only
  /// pass the news on.
  [[nodiscard]] cache::Watch watch(std::function<void()> on_change) const;

 private:
  Engine& engine_;
  const std::stop_token stop_;
  const std::stop_token next_change_;
  std::optional<cache::Scope> scope_;
};

}  // namespace tailrace::engine
