#include "live/outbox.h"

#include <algorithm>

#include "base/field_cover.h"

namespace tailrace::live {
namespace {

using namespace std::chrono_literals;

/// A client lags once a row has waited this long.
constexpr auto longest_wait_in_order = 250ms;

size_t cost_of(const Packet& packet) {
  constexpr size_t allocation_overhead = 64;
  return sizeof packet + allocation_overhead + packet.bytes.size();
}

/// Tells the rows that a client's state depends on. It is given a lane's, newest first.
class State {
 public:
  bool needs(const Packet& row) {
    if (row.keep == 0) return row.is_replayed;
    auto& [count, cover] = newer_[{row.stream, row.key}];
    const bool adds_a_field = cover.add_older(row.fields);
    return count++ < row.keep || adds_a_field || row.is_replayed;
  }

 private:
  std::map<std::pair<uint32_t, uint64_t>, std::pair<uint64_t, FieldCover>> newer_;
};

}  // namespace

void Outbox::be_patient() {
  const std::scoped_lock lock(mutex_);
  is_patient_ = true;
}

// Lanes.

void Outbox::open(ChannelId channel, std::string topic, std::optional<uint32_t> subscription,
                  bool skips_to_keyframe) {
  const std::scoped_lock lock(mutex_);
  lanes_.try_emplace(channel, Lane{std::move(topic), subscription, skips_to_keyframe});
}

void Outbox::push(ChannelId channel, PacketPtr row) {
  const std::scoped_lock lock(mutex_);
  Lane& lane = lanes_.at(channel);
  if (row->is_video) {
    if (row->key == mcap::keyframe_key) lane.awaits_keyframe = lane.skips_to_keyframe = false;
    if (lane.skips_to_keyframe) return;
    if (lane.awaits_keyframe) {
      count_drops(lane, 1);
      return;
    }
  }
  if (!std::exchange(lane.is_waiting, true)) {
    waiting_.push_back(&lane);
    lane.served = std::max(lane.served, served_);
  }
  lane.bytes += cost_of(*row);
  row_bytes_ += cost_of(*row);
  if (row->is_replayed) ++replayed_rows_;
  lane.is_plain = lane.is_plain && row->keep == 0 && !row->is_video && !row->is_replayed;
  lane.rows.push_back(std::move(row));
  if (row_bytes_ > bytes_to_shed_at_) shed_fullest();
}

PacketPtr Outbox::pop(Lane& lane) {
  PacketPtr row = std::move(lane.rows.front());
  lane.rows.pop_front();
  lane.bytes -= cost_of(*row);
  row_bytes_ -= cost_of(*row);
  if (row->is_replayed) --replayed_rows_;
  return row;
}

void Outbox::discard(ChannelId channel) { remove(channel, /*sends_rest=*/false); }
void Outbox::finish(ChannelId channel) { remove(channel, /*sends_rest=*/true); }

void Outbox::remove(ChannelId channel, bool sends_rest) {
  const std::scoped_lock lock(mutex_);
  Lane& lane = lanes_.at(channel);
  while (!lane.rows.empty()) {
    PacketPtr row = pop(lane);
    if (!sends_rest) continue;
    notice_bytes_ += cost_of(*row);
    notices_.push_back({std::move(row), lane.subscription});
  }
  if (lane.is_waiting) std::erase(waiting_, &lane);
  lanes_.erase(channel);
}

// Notices.

void Outbox::tell(PacketPtr notice) {
  const std::scoped_lock lock(mutex_);
  notice_bytes_ += cost_of(*notice);
  notices_.push_back({std::move(notice)});
}

void Outbox::tell_after_replay(PacketPtr notice) {
  const std::scoped_lock lock(mutex_);
  after_replay_ = std::move(notice);
}

void Outbox::tell_time(PacketPtr time) {
  const std::scoped_lock lock(mutex_);
  time_ = std::move(time);
}

// Dropping.

void Outbox::count_drops(const Lane& lane, uint64_t count) {
  if (count == 0) return;
  untold_drops_[lane.topic] += count;
  dropped_ += count;
}

void Outbox::shed(Lane& lane, size_t most_bytes, Clock::time_point oldest) {
  const size_t count = lane.rows.size();
  if (lane.is_plain) {
    while (lane.rows.size() > 1 && (lane.bytes > most_bytes || lane.rows[0]->made_at < oldest)) {
      pop(lane);
    }
  } else {
    shed_with_care(lane, most_bytes, oldest);
  }
  count_drops(lane, count - lane.rows.size());
}

void Outbox::shed_with_care(Lane& lane, size_t most_bytes, Clock::time_point oldest) {
  const size_t count = lane.rows.size();
  std::vector<bool> stays(count);
  State state;
  size_t bytes = 0;
  for (size_t i = count; i-- > 0;) {
    const Packet& row = *lane.rows[i];
    bytes += cost_of(row);
    stays[i] = state.needs(row) || i + 1 == count || (bytes <= most_bytes && row.made_at >= oldest);
  }

  bool video_is_broken = false;
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    PacketPtr& row = lane.rows[i];
    if (row->is_video && !row->is_replayed) {
      video_is_broken = !stays[i] || (video_is_broken && row->key != mcap::keyframe_key);
      stays[i] = !video_is_broken;
    }
    if (stays[i]) {
      std::swap(lane.rows[kept++], row);
    } else {
      lane.bytes -= cost_of(*row);
      row_bytes_ -= cost_of(*row);
    }
  }
  lane.rows.resize(kept);
  lane.awaits_keyframe = lane.awaits_keyframe || video_is_broken;
}

// Cuts the lanes down to one level, a quarter below the limit in all, so that this is seldom
// needed.
void Outbox::shed_fullest() {
  std::ranges::sort(waiting_, {}, &Lane::bytes);
  size_t room = limits_.bytes / 4 * 3;
  for (size_t left = waiting_.size(); Lane* lane : waiting_) {
    const size_t share = room / left--;
    if (lane->bytes > share) shed(*lane, share, Clock::time_point::min());
    room -= std::min(lane->bytes, share);
  }
  bytes_to_shed_at_ = std::max(limits_.bytes, row_bytes_ + limits_.bytes / 4);
}

// A small backlog is sent in a moment, and is often old only from waiting behind one large row.
void Outbox::shed_older_than(Clock::time_point oldest) {
  const size_t spared = std::min(limits_.bytes / 128, size_t{256} << 10);
  std::ranges::sort(waiting_, {}, &Lane::bytes);
  for (size_t bytes = 0; Lane* lane : waiting_) {
    bytes += lane->bytes;
    if (bytes > spared) shed(*lane, SIZE_MAX, oldest);
  }
}

void Outbox::hurry() {
  const std::scoped_lock lock(mutex_);
  for (Lane* lane : waiting_) shed(*lane, 0, Clock::time_point::max());
}

void Outbox::abandon() {
  const std::scoped_lock lock(mutex_);
  for (Lane* lane : waiting_) {
    count_drops(*lane, lane->rows.size());
    while (!lane->rows.empty()) pop(*lane);
  }
}

bool Outbox::has_overflowed() const {
  const std::scoped_lock lock(mutex_);
  const size_t bytes = row_bytes_ + notice_bytes_;
  return bytes > limits_.bytes && bytes - limits_.bytes > max_excess_bytes;
}

// Taking.

Clock::time_point Outbox::oldest_row() const {
  auto oldest = Clock::time_point::max();
  for (const Lane* lane : waiting_) {
    if (!lane->rows.empty()) oldest = std::min(oldest, lane->rows.front()->made_at);
  }
  return oldest;
}

void Outbox::take_rows(size_t bytes, bool lags, std::vector<Parcel>& out) {
  const auto turn_of = [lags](const Lane* lane) {
    const Packet& next = *lane->rows.front();
    return lags ? lane->served + next.bytes.size() : next.serial;
  };
  std::erase_if(waiting_, [](Lane* lane) { return !(lane->is_waiting = !lane->rows.empty()); });
  std::ranges::make_heap(waiting_, std::greater(), turn_of);
  for (size_t taken = 0; taken < bytes && !waiting_.empty();) {
    std::ranges::pop_heap(waiting_, std::greater(), turn_of);
    Lane& lane = *waiting_.back();
    const size_t size = out.emplace_back(Parcel{pop(lane), lane.subscription}).packet->bytes.size();
    taken += size;
    if (lags) served_ = std::max(served_, lane.served += size);
    lane.is_waiting = !lane.rows.empty();
    if (lane.is_waiting) {
      std::ranges::push_heap(waiting_, std::greater(), turn_of);
    } else {
      waiting_.pop_back();
    }
  }
}

void Outbox::take(size_t bytes, Clock::time_point now, bool is_closing, std::vector<Parcel>& out) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point oldest = oldest_row();
  if (!is_patient_ && oldest < now - limits_.delay && last_aged_ < now - limits_.delay / 8) {
    last_aged_ = now;
    shed_older_than(now - limits_.delay);
  }

  size_t taken = 0;
  for (; taken < bytes && !notices_.empty(); notices_.pop_front()) {
    taken += notices_.front().packet->bytes.size();
    notice_bytes_ -= cost_of(*notices_.front().packet);
    out.push_back(std::move(notices_.front()));
  }
  if (taken >= bytes) return;
  if (!untold_drops_.empty() && (is_closing || drops_told_at_ < now - 1s)) {
    drops_told_at_ = now;
    out.push_back({text_packet(drops_status(std::exchange(untold_drops_, {})))});
  }
  if (time_) out.push_back({std::exchange(time_, nullptr)});
  take_rows(bytes - taken, oldest < now - longest_wait_in_order, out);
  if (after_replay_ && replayed_rows_ == 0) out.push_back({std::exchange(after_replay_, nullptr)});
  bytes_to_shed_at_ =
      std::max(limits_.bytes, std::min(bytes_to_shed_at_, row_bytes_ + limits_.bytes / 4));
}

}  // namespace tailrace::live
