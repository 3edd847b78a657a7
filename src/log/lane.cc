#include "log/lane.h"

#include <pthread.h>

namespace tailrace::detail {
namespace {

using ThreadLanes = std::vector<std::pair<uint64_t, std::shared_ptr<Lane>>>;

// A plain pointer with a pthread destructor, since a thread_local object would be destroyed before
// the destructors of others, and of statics, that may still log.
constinit thread_local ThreadLanes* thread_lanes = nullptr;

void end_thread(void* pointer) {
  const std::unique_ptr<ThreadLanes> lanes(static_cast<ThreadLanes*>(pointer));
  thread_lanes = nullptr;
  for (const auto& [recording, lane] : *lanes) lane->thread_ended = true;
}

Frame parse_frame(Bytes bytes) {
  const auto header = load<FrameHeader>(bytes.data());
  const Bytes body = bytes.first(header.size).subspan(sizeof header);
  const size_t stamps_size = header.timeline_count * sizeof(TimelineStamp);
  return {header, body.first(stamps_size), body.subspan(stamps_size)};
}

}  // namespace

std::optional<Frame> Lane::front() {
  if (assembled_.empty()) {
    const Bytes bytes = ring.readable(sizeof(FrameHeader));
    if (bytes.size() >= sizeof(FrameHeader) &&
        bytes.size() >= load<FrameHeader>(bytes.data()).size) {
      const Frame frame = parse_frame(bytes);
      size_in_ring_ = frame.header.size;
      return frame;
    }
  }
  size_in_ring_ = 0;
  if (!assemble(sizeof(FrameHeader)) || !assemble(load<FrameHeader>(assembled_.data()).size)) {
    return std::nullopt;
  }
  return parse_frame(assembled_.bytes());
}

bool Lane::assemble(size_t size) {
  while (assembled_.size() < size) {
    const size_t missing = size - assembled_.size();
    const Bytes bytes = ring.readable(missing);
    if (bytes.empty()) return false;
    const size_t count = std::min(missing, bytes.size());
    assembled_.append(bytes.first(count));
    ring.consume(count);
  }
  return true;
}

void Lane::pop() {
  ring.consume(size_in_ring_);
  if (assembled_.size() > ring.capacity()) assembled_ = Buffer();
  assembled_.clear();
}

Lane* find_thread_lane(uint64_t recording) {
  if (thread_lanes == nullptr) return nullptr;
  for (const auto& [owner, lane] : *thread_lanes) {
    if (owner == recording) return lane.get();
  }
  return nullptr;
}

void add_thread_lane(uint64_t recording, std::shared_ptr<Lane> lane) {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, end_thread);
    return created;
  }();
  if (thread_lanes == nullptr) {
    thread_lanes = new ThreadLanes;
    pthread_setspecific(key, thread_lanes);
  }
  std::erase_if(*thread_lanes,
                [](const auto& entry) { return entry.second->recording_ended.load(); });
  thread_lanes->emplace_back(recording, std::move(lane));
}

}  // namespace tailrace::detail
