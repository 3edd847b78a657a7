#include "engine/update_queue.h"

#include <utility>

namespace tailrace::engine {
namespace {

constexpr size_t most_chunks = 2048;
constexpr std::chrono::milliseconds longest_wait{5};

template <typename T>
void extend(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

void UpdateQueue::add(const store::Update& update) {
  if (update.is_withdrawn) std::ignore = flush();
  const auto now = std::chrono::steady_clock::now();
  if (updates_.empty()) oldest_ = now;
  store::Update& sum = updates_[update.recording.id];
  sum.recording.id = update.recording.id;
  store::take_in(sum.recording, update.recording);
  extend(sum.channels, update.channels);
  extend(sum.chunks, update.chunks);
  extend(sum.clears, update.clears);
  extend(sum.replacements, update.replacements);
  extend(sum.deleted_files, update.deleted_files);
  sum.is_withdrawn = update.is_withdrawn;
  chunks_ += update.chunks.size();
  // Only until the caller closes a deleted file is its address its own.
  if (chunks_ >= most_chunks || now - oldest_ >= longest_wait || !update.deleted_files.empty() ||
      update.is_withdrawn) {
    std::ignore = flush();
  }
}

Status UpdateQueue::flush() {
  chunks_ = 0;
  for (auto& [id, update] : std::exchange(updates_, {})) {
    Status status = apply_(std::move(update));
    if (status_.ok()) status_ = std::move(status);
  }
  return status_;
}

}  // namespace tailrace::engine
