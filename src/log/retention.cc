#include "log/retention.h"

#include <bit>
#include <set>

#include "base/topic_path.h"

namespace tailrace::detail {

Kept* Retention::shelve(const Arrival& message) {
  const Stream& stream = message.stream;
  const uint64_t key = message.row.key;
  const Declaration& channel = stream.declaration;
  const mcap::ChannelSpec& spec = stream.spec;
  Kept* kept = nullptr;
  if (spec.role == mcap::Role::static_rows) {
    kept = statics_[&channel.topic].keep_last(message, key, 1);
  } else if (spec.carry.latch > 0) {
    kept = latched_[&channel].keep_last(message, key, spec.carry.latch);
  } else if (spec.carry.video) {
    if (channel.is_wanted()) kept = videos_[&channel].keep_video(message);
  } else if (stream.is_keyed && channel.is_wanted()) {
    Shelf& shelf = keyed_[&channel];
    shelf.stay_small();
    kept = shelf.keep_last(message, key, 1);
  } else if (channel.topic.keeps_last.load(std::memory_order_relaxed)) {
    return last_[&channel].keep_last(message, 0, 1);
  }
  if (kept != nullptr && channel.options.repeat_every) {
    last_repeats_.try_emplace(&channel, std::chrono::steady_clock::now());
  }
  return kept;
}

bool Retention::Clear::covers(const Topic& other) const {
  if (target.recursive == 0) return &other == topic;
  return other.recording == topic->recording && is_in_subtree(other.name, topic->name);
}

void Retention::clear(const Topic& topic, ClearTarget target, const mcap::Row& row) {
  last_clear_order_ = std::max(last_clear_order_, row.order);
  apply(clears_[std::bit_cast<uint64_t>(target)] = {&topic, target, row.order, row.log_time});
}

// A clear may overtake a row that another thread is still encoding, or that is on a slow link.
bool Retention::repeat_later_clears(const Arrival& message) {
  bool has_any = false;
  for (const auto& [target, clear] : clears_) {
    if (clear.order <= message.row.order || !clear.covers(message.stream.declaration.topic))
      continue;
    apply(clear);
    has_any = true;
  }
  return has_any;
}

void Retention::apply(const Clear& clear) {
  const auto is_hidden = [&](const Kept& kept) {
    if (clear.target.is_static != 0) return kept.row.order < clear.order;
    return std::tie(kept.row.log_time, kept.row.order) < std::tie(clear.log_time, clear.order);
  };
  for (auto& [other, shelf] : statics_) {
    if (clear.target.is_static != 0 && clear.covers(*other)) shelf.remove_if(is_hidden);
  }
  for (auto* shelves : {&latched_, &keyed_, &last_}) {
    for (auto& [channel, shelf] : *shelves) {
      if (clear.covers(channel->topic)) shelf.remove_if(is_hidden);
    }
  }
  for (auto& [channel, shelf] : videos_) {
    if (!clear.covers(channel->topic)) continue;
    shelf.remove_video_if([&](const Kept& keyframe, const Kept&) { return is_hidden(keyframe); });
  }
}

void Retention::expire(Time now) {
  for (auto* shelves : {&latched_, &keyed_}) {
    for (auto& [channel, shelf] : *shelves) shelf.expire(now);
  }
  for (auto& [channel, shelf] : videos_) {
    shelf.remove_video_if([now](const Kept&, const Kept& last) { return last.is_expired(now); });
  }
}

void Retention::forget_unwanted() {
  for (auto* shelves : {&keyed_, &videos_}) {
    std::erase_if(*shelves, [](const auto& entry) { return !entry.first->is_wanted(); });
  }
  std::erase_if(last_, [](const auto& entry) { return !entry.first->topic.keeps_last; });
}

void Retention::forget(const std::string& recording) {
  std::erase_if(clears_,
                [&](const auto& entry) { return entry.second.topic->recording == recording; });
  std::erase_if(statics_, [&](const auto& entry) { return entry.first->recording == recording; });
  for (auto* shelves : {&latched_, &keyed_, &videos_, &last_}) {
    std::erase_if(*shelves,
                  [&](const auto& entry) { return entry.first->topic.recording == recording; });
  }
}

std::vector<Kept*> Retention::list(bool with_last) {
  std::vector<Kept*> all;
  const auto add = [&all](auto& shelves) {
    for (auto& [owner, shelf] : shelves) shelf.list(all);
  };
  add(statics_);
  add(latched_);
  add(keyed_);
  add(videos_);
  if (with_last) add(last_);
  // Only what a Relay passes on can be equal in order.
  std::ranges::sort(
      all, {}, [](const Kept* kept) { return std::pair(kept->row.order, kept->row.sequence); });
  return all;
}

std::vector<Kept*> Retention::list_due(std::chrono::steady_clock::time_point now) {
  std::set<const Declaration*> due;
  for (auto& [channel, last_repeat] : last_repeats_) {
    if (now - last_repeat < channel->options.repeat_every) continue;
    last_repeat = now;
    due.insert(channel);
  }
  if (due.empty()) return {};
  std::vector<Kept*> all = list(/*with_last=*/false);
  std::erase_if(all, [&](const Kept* kept) { return !due.contains(&kept->stream.declaration); });
  return all;
}

}  // namespace tailrace::detail
