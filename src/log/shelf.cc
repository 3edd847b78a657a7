#include "log/shelf.h"

#include <ranges>

#include "base/field_cover.h"

namespace tailrace::detail {
namespace {

size_t bytes_of(const mcap::Row& row) { return 2 * sizeof(Kept) + row.payload.size(); }

/// Calls that overlap in time may leave their lanes in either order.
void insert(std::list<Kept>& rows, const Arrival& message) {
  auto after = rows.end();
  while (after != rows.begin() && std::prev(after)->row.order > message.row.order) --after;
  rows.emplace(after, message);
}

void remove_overwritten(std::list<Kept>& rows, size_t count) {
  FieldCover cover;
  size_t newer = 0;
  for (auto at = rows.end(); at != rows.begin(); ++newer) {
    --at;
    if (!cover.add_older(at->row.fields) && newer >= count) at = rows.erase(at);
  }
}

}  // namespace

Kept::Kept(const Arrival& original)
    : stream(original.stream),
      row(original.row),
      lifetime_(original.lifetime),
      timelines_(row.timelines.begin(), row.timelines.end()) {
  payload_.append(row.payload);
  row.timelines = timelines_;
  row.payload = payload_.bytes();
}

bool Kept::is_expired(Time now) const {
  const Time age = saturating_subtract(now, row.log_time);
  return (lifetime_ > 0 && age > lifetime_) || age > stream.spec.carry.max_age.value_or(max_time);
}

Kept* Shelf::keep_last(const Arrival& message, uint64_t key, size_t count) {
  std::list<Kept>& rows = rows_[key];
  insert(rows, message);
  bytes_ += bytes_of(message.row);
  may_expire_ = may_expire_ || message.lifetime > 0 || message.stream.spec.carry.max_age;
  had_partial_rows_ = had_partial_rows_ || message.row.fields != nullptr;
  if (had_partial_rows_) {
    remove_overwritten(rows, count);
  } else if (rows.size() > count) {
    rows.pop_front();
  }
  for (Kept& kept : std::views::reverse(rows)) {
    if (kept.row.order == message.row.order) return &kept;
  }
  return nullptr;
}

Kept* Shelf::keep_video(const Arrival& message) {
  if (message.row.key == mcap::keyframe_key) {
    rows_.clear();
    bytes_ = 0;
  } else if (rows_.empty()) {
    return nullptr;
  }
  bytes_ += bytes_of(message.row);
  if (bytes_ <= max_bytes) return &rows_[0].emplace_back(message);
  rows_.clear();
  return nullptr;
}

void Shelf::stay_small() {
  if (bytes_ <= max_bytes) return;
  std::vector<Kept*> all;
  list(all);
  std::ranges::sort(all, std::greater(), [](const Kept* kept) { return kept->row.order; });
  // Down to half, so that this is seldom needed.
  bytes_ = 0;
  for (const Kept* kept : all) {
    if (bytes_ + bytes_of(kept->row) > max_bytes / 2) {
      remove_if([last = kept->row.order](const Kept& other) { return other.row.order <= last; });
      return;
    }
    bytes_ += bytes_of(kept->row);
  }
}

void Shelf::expire(Time now) {
  if (!may_expire_) return;
  // What an expired message had replaced does not come back.
  std::erase_if(rows_, [now](const auto& entry) { return entry.second.back().is_expired(now); });
  for (auto& [key, rows] : rows_) {
    rows.remove_if([now](const Kept& kept) { return kept.is_expired(now); });
  }
}

void Shelf::remove_if(const std::function<bool(const Kept&)>& is_gone) {
  for (auto& [key, rows] : rows_) rows.remove_if(is_gone);
  std::erase_if(rows_, [](const auto& entry) { return entry.second.empty(); });
}

void Shelf::remove_video_if(const std::function<bool(const Kept&, const Kept&)>& is_gone) {
  std::erase_if(
      rows_, [&](const auto& entry) { return is_gone(entry.second.front(), entry.second.back()); });
}

void Shelf::list(std::vector<Kept*>& out) {
  for (auto& [key, rows] : rows_) {
    for (Kept& kept : rows) out.push_back(&kept);
  }
}

}  // namespace tailrace::detail
