#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include "tailrace/hub.h"

namespace tailrace::python {

/// Stands in for a subscriber that is written in Python. It passes each batch to a thread of
/// Python's and waits, so that the engine's own threads never run Python. Thread-safe.
class Handoff final : public Subscriber {
 public:
  explicit Handoff(std::string name) : name_(std::move(name)) {}

  std::string name() const override { return name_; }
  /// Throws if the Python subscriber did, for the engine to count.
  void on_events(const EventBatch& batch) override;

  /// Says that the last batch has been dealt with, and waits for the next. Nothing after end().
  std::optional<EventBatch> take(bool has_last_failed);
  /// From here on, neither side waits for the other.
  void end();

 private:
  enum class Stage { idle, offered, taken, failed };

  const std::string name_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Stage stage_ = Stage::idle;
  const EventBatch* offer_ = nullptr;
  bool has_ended_ = false;
};

}  // namespace tailrace::python
