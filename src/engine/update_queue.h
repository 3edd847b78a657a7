#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "store/update.h"

namespace tailrace::engine {

/// Gathers the updates of blocks that are read in a row, since each change to a store has a cost of
/// its own. Not thread-safe.
class UpdateQueue {
 public:
  explicit UpdateQueue(std::function<Status(store::Update)> apply) : apply_(std::move(apply)) {}

  void add(const store::Update& update);
  /// Applies what it has. Returns the first error so far.
  Status flush();

 private:
  std::function<Status(store::Update)> apply_;
  std::map<std::string, store::Update> updates_;  ///< By recording.
  size_t chunks_ = 0;
  std::chrono::steady_clock::time_point oldest_;
  Status status_;
};

}  // namespace tailrace::engine
