#include "base/problems.h"

#include <algorithm>

#include "base/text.h"

namespace tailrace {
namespace {

/// The first few faults of one file are spelled out, with this between them. So is the last, which
/// may be why reading stopped.
constexpr std::string_view fault_separator = "; also ";
constexpr size_t most_faults_told = 8;
/// Each of a rotating folder's files may have one.
constexpr size_t most_changes = 20;

}  // namespace

std::string Problem::describe() const {
  if (kind == Kind::bad_messages) {
    return concat(count_of(count, "message"), " could not be decoded: ", message);
  }
  if (kind == Kind::dropped) return concat(count_of(count, "message"), " dropped: ", message);
  if (kind == Kind::interrupted && count > 1) return concat(message, " (", count, " times)");
  if (kind == Kind::damaged_bytes && count > faults_told) {
    return concat(message, " (and ", count_of(count - faults_told, "more fault"), ")");
  }
  return message;
}

void Problems::report(const Problem& problem) {
  {
    const std::scoped_lock lock(mutex_);
    add(problem);
  }
  const std::scoped_lock lock(telling_mutex_);
  if (on_report_) on_report_(problem);
}

void Problems::add(const Problem& problem) {
  const bool is_damage = problem.kind == Problem::Kind::damaged_bytes;
  const bool is_change = problem.kind == Problem::Kind::changed;
  const auto [place, is_new] = places_.try_emplace({problem.kind, problem.subject});
  if (is_new) {
    place->second = entries_.insert(entries_.end(), {problem});
    if (is_damage) place->second->faults = {problem.message};
    if (is_change) changes_.push_back(place->first);
    if (changes_.size() > most_changes) {
      entries_.erase(places_.extract(changes_.front()).mapped());
      changes_.pop_front();
    }
    return;
  }
  auto& [known, faults] = *place->second;
  known.count += problem.count;
  if (is_change) known.message = problem.message;
  if (is_damage && std::ranges::count(faults, problem.message) == 0) {
    if (faults.size() == most_faults_told) faults.pop_back();
    faults.push_back(problem.message);
    known.message = join(faults, fault_separator);
    known.faults_told = faults.size();
  }
}

void Problems::stop_telling() {
  const std::scoped_lock lock(telling_mutex_);
  on_report_ = nullptr;
}

std::vector<Problem> Problems::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Problem> problems;
  problems.reserve(entries_.size());
  for (const Entry& entry : entries_) problems.push_back(entry.problem);
  return problems;
}

bool Problems::has(Problem::Kind kind, const std::string& subject) const {
  const std::scoped_lock lock(mutex_);
  return places_.contains({kind, subject});
}

}  // namespace tailrace
