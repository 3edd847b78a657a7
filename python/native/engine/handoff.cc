#include "native/engine/handoff.h"

#include <stdexcept>

namespace tailrace::python {

void Handoff::on_events(const EventBatch& batch) {
  std::unique_lock lock(mutex_);
  offer_ = &batch;
  stage_ = Stage::offered;
  changed_.notify_all();
  changed_.wait(lock,
                [this] { return has_ended_ || stage_ == Stage::idle || stage_ == Stage::failed; });
  if (stage_ == Stage::failed) throw std::runtime_error("an exception in Python");
}

std::optional<EventBatch> Handoff::take(bool has_last_failed) {
  std::unique_lock lock(mutex_);
  if (stage_ == Stage::taken) {
    stage_ = has_last_failed ? Stage::failed : Stage::idle;
    changed_.notify_all();
  }
  changed_.wait(lock, [this] { return has_ended_ || stage_ == Stage::offered; });
  if (has_ended_) return std::nullopt;
  stage_ = Stage::taken;
  return *offer_;
}

void Handoff::end() {
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

}  // namespace tailrace::python
