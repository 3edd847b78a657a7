#include "log/shelf.h"

#include <set>

namespace tailrace::detail {
namespace {

constexpr size_t max_video_bytes = size_t{128} << 20;

/// Calls that overlap in time may leave their lanes in either order.
Kept& insert(std::list<Kept>& rows, const Stream& stream, const mcap::Row& row) {
  auto after = rows.end();
  while (after != rows.begin() && std::prev(after)->row.order > row.order) --after;
  return *rows.emplace(after, stream, row);
}

void remove_overwritten(std::list<Kept>& rows, size_t count) {
  std::set<std::string_view> written;
  bool all_written = false;
  size_t newer = 0;
  for (auto at = rows.end(); at != rows.begin(); ++newer) {
    const std::vector<std::string>* fields = (--at)->row.fields;
    const size_t written_before = written.size();
    if (fields != nullptr) written.insert(fields->begin(), fields->end());
    const bool shows = !all_written && (fields == nullptr || written.size() > written_before);
    all_written = all_written || fields == nullptr;
    if (!shows && newer >= count) at = rows.erase(at);
  }
}

}  // namespace

Kept::Kept(const Stream& its_stream, const mcap::Row& original)
    : stream(its_stream),
      row(original),
      timelines_(original.timelines.begin(), original.timelines.end()) {
  payload_.append(original.payload);
  row.timelines = timelines_;
  row.payload = payload_.bytes();
}

Kept* Shelf::keep_last(const Stream& stream, const mcap::Row& row, uint64_t key, size_t count) {
  std::list<Kept>& rows = rows_[key];
  insert(rows, stream, row);
  had_partial_rows_ = had_partial_rows_ || row.fields != nullptr;
  if (had_partial_rows_) {
    remove_overwritten(rows, count);
  } else if (rows.size() > count) {
    rows.pop_front();
  }
  const auto kept = std::find_if(rows.rbegin(), rows.rend(),
                                 [&](const Kept& other) { return other.row.order == row.order; });
  return kept == rows.rend() ? nullptr : &*kept;
}

Kept* Shelf::keep_video(const Stream& stream, const mcap::Row& row) {
  if (row.key == mcap::keyframe_key) {
    rows_.clear();
    video_bytes_ = 0;
  } else if (rows_.empty()) {
    return nullptr;
  }
  video_bytes_ += sizeof(Kept) + row.payload.size();
  if (video_bytes_ <= max_video_bytes) return &rows_[0].emplace_back(stream, row);
  rows_.clear();
  return nullptr;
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
