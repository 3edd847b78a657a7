#include "engine/look.h"

namespace tailrace::engine {

Look::Look(Engine& engine, std::stop_token stop)
    : engine_(engine), stop_(std::move(stop)), next_change_(engine.next_change()) {}

cache::Scope& Look::scope() { return scope_ ? *scope_ : scope_.emplace(engine_.resolver(), stop_); }

Result<views::MessageQuery> Look::locate(const MessageRef& message) {
  TR_TRY(engine_.check_open());
  const auto& [recording, topic] = message.topic;
  TR_ASSIGN(const cache::StoreId store, scope().find_store(recording, topic, message.timeline));
  return views::MessageQuery{store, topic, message.timeline, message.at, room()};
}

size_t Look::room() const { return engine_.context_.residency->budget().room_for_answers(); }

cache::Watch Look::watch(std::function<void()> on_change) const {
  if (scope_ && scope_->is_cacheable()) return scope_->watch(std::move(on_change));
  return std::make_shared<std::stop_callback<std::function<void()>>>(next_change_,
                                                                     std::move(on_change));
}

}  // namespace tailrace::engine
