#include "store/survivors.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/field_cover.h"

namespace tailrace::store {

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
  const Rank rank = frame.rank;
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

bool KeyedRows::is_alive(const Event& event, Time time) const {
  const Change& change = event.change();
  const bool expired = change.lifetime > 0 &&
                       saturating_subtract(time, event.message->row.rank.time) > change.lifetime;
  return change.action == Change::Action::set && !expired && &last_event(change) == &event;
}

std::vector<Candidate> KeyedRows::close_over(std::vector<const Event*> events) const {
  std::set<const Message*> seen;
  std::vector<Candidate> rows;
  while (!events.empty()) {
    const Message* message = events.back()->message.get();
    events.pop_back();
    if (!seen.insert(message).second) continue;
    rows.push_back(message->row);
    // A message is kept whole, so what ended its other keys must come too.
    for (const Change& change : message->changes) {
      if (change.action == Change::Action::set) events.push_back(&last_event(change));
    }
  }
  return rows;
}

std::vector<Candidate> KeyedRows::rows(Time time) const {
  std::vector<const Event*> alive;
  for (const auto& [key, event] : by_key_) {
    if (is_alive(event, time)) alive.push_back(&event);
  }
  return close_over(std::move(alive));
}

std::vector<KeyedRows::Alive> KeyedRows::state(Time time) const {
  std::vector<Alive> alive;
  for (const auto& [key, event] : by_key_) {
    if (is_alive(event, time)) alive.push_back({event.message->row, event.change()});
  }
  return alive;
}

KeyedRows::Kept KeyedRows::rows_for_later(Time time, size_t ended_keys) const {
  std::vector<const Event*> alive;
  std::vector<const Event*> ended;
  ended.reserve(wipes_.size());
  for (const auto& [scope, wipe] : wipes_) ended.push_back(&wipe);
  for (const auto& [key, event] : by_key_) {
    if (&last_event(event.change()) == &event)
      (is_alive(event, time) ? alive : ended).push_back(&event);
  }
  Kept kept;
  if (ended.size() > ended_keys) {
    std::ranges::sort(ended, [](const Event* a, const Event* b) { return b->precedes(*a); });
    kept.deletions_until = ended[ended_keys]->message->row.rank.time;
    ended.resize(ended_keys);
  }
  alive.insert(alive.end(), ended.begin(), ended.end());
  kept.rows = close_over(std::move(alive));
  return kept;
}

}  // namespace tailrace::store
