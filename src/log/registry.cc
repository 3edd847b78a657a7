#include "log/registry.h"

namespace tailrace::detail {

ChannelState* Registry::add_channel(mcap::ChannelSpec spec) {
  const std::scoped_lock lock(mutex_);
  spec.number = static_cast<uint32_t>(channels_.size() + 1);
  return &channels_.emplace_back(std::move(spec));
}

const TimelineSpec* Registry::timeline(std::string_view name, TimelineKind kind) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(timelines_, name, &TimelineSpec::name);
  if (known != timelines_.end()) return &*known;
  timelines_.push_back({std::string(name), kind, timelines_.size()});
  return &timelines_.back();
}

void Registry::add_lane(std::shared_ptr<Lane> lane) {
  const std::scoped_lock lock(mutex_);
  lanes_.push_back(std::move(lane));
}

void Registry::remove_lane(const Lane* lane) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(lanes_, [lane](const auto& other) { return other.get() == lane; });
}

void Registry::update(View& view) {
  const std::scoped_lock lock(mutex_);
  while (view.channels.size() < channels_.size()) {
    view.channels.push_back(&channels_[view.channels.size()]);
  }
  while (view.timelines.size() < timelines_.size()) {
    view.timelines.push_back(&timelines_[view.timelines.size()]);
  }
  view.lanes = lanes_;
}

}  // namespace tailrace::detail
