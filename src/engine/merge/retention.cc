#include "engine/merge/retention.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/field_cover.h"

namespace tailrace::engine::merging {

void LastRows::add(Candidate row) {
  rows_.push_back(std::move(row));
  if (rows_.size() > 2 * trimmed_size_) rows();
}

const std::vector<Candidate>& LastRows::rows() {
  if (rows_.size() == trimmed_size_) return rows_;
  std::ranges::sort(rows_, std::greater(), &Candidate::rank);
  std::vector<Candidate> kept;
  FieldCover newer;
  for (Candidate& row : rows_) {
    const bool shows = newer.add_older(row.written ? &*row.written : nullptr);
    if (shows || kept.size() < count_) kept.push_back(std::move(row));
  }
  rows_ = std::move(kept);
  trimmed_size_ = rows_.size();
  return rows_;
}

bool LastRows::is_settled_after(Time time) {
  const std::vector<Candidate>& kept = rows();
  return kept.size() >= count_ && kept.back().rank.time > time && !kept.back().written;
}

void LastFrames::add(Candidate frame, bool is_keyframe) {
  const store::Rank rank = frame.rank;
  if (rank < keyframe_) return;
  frames_.emplace(rank, std::move(frame));
  if (!is_keyframe) return;
  keyframe_ = rank;
  frames_.erase(frames_.begin(), frames_.find(rank));
}

std::vector<Candidate> LastFrames::rows() const {
  if (!keyframe_) return {};
  const auto frames = std::views::values(frames_);
  return {frames.begin(), frames.end()};
}

bool KeyedRows::Event::precedes(const Event& other) const {
  return !message ||
         std::tie(message->row.rank, index) < std::tie(other.message->row.rank, other.index);
}

void KeyedRows::add(Candidate row, std::vector<Change> changes) {
  const auto message = std::make_shared<const Message>(std::move(row), std::move(changes));
  for (Event event{message}; event.index < message->changes.size(); ++event.index) {
    const Change& change = event.change();
    Event& last = change.action == Change::Action::remove_all ? wipes_[change.scope]
                                                              : by_key_[{change.scope, change.key}];
    if (last.precedes(event)) last = event;
  }
}

const KeyedRows::Event& KeyedRows::last_event(const Change& of) const {
  const Event* last = &by_key_.at({of.scope, of.key});
  for (const std::string& scope : {std::string(), of.scope}) {
    const auto wipe = wipes_.find(scope);
    if (wipe != wipes_.end() && last->precedes(wipe->second)) last = &wipe->second;
  }
  return *last;
}

std::vector<Candidate> KeyedRows::rows(Time time) const {
  std::vector<const Message*> needed;
  std::set<const Message*> seen;
  const auto need = [&](const Event& event) {
    if (seen.insert(event.message.get()).second) needed.push_back(event.message.get());
  };
  for (const auto& [key, event] : by_key_) {
    const Change& change = event.change();
    const bool expired = change.lifetime > 0 &&
                         saturating_subtract(time, event.message->row.rank.time) > change.lifetime;
    if (change.action == Change::Action::set && !expired && &last_event(change) == &event) {
      need(event);
    }
  }
  // A message is carried whole, so what ended its other keys must come too.
  std::vector<Candidate> rows;
  while (!needed.empty()) {
    const Message* message = needed.back();
    needed.pop_back();
    rows.push_back(message->row);
    for (const Change& change : message->changes) {
      if (change.action == Change::Action::set) need(last_event(change));
    }
  }
  return rows;
}

}  // namespace tailrace::engine::merging
