#include "base/problems.h"

#include <algorithm>

#include "base/text.h"

namespace tailrace {
namespace {

/// The first few faults of one file are all spelled out, with this between them.
constexpr std::string_view fault_separator = "; also ";
constexpr uint64_t most_faults_told = 8;

uint64_t faults_told(std::string_view message) {
  uint64_t count = 1;
  for (size_t at = 0; (at = message.find(fault_separator, at)) != std::string_view::npos; ++at) {
    ++count;
  }
  return count;
}

}  // namespace

std::string Problem::describe() const {
  if (kind == Kind::bad_messages) {
    return concat(count_of(count, "message"), " could not be decoded: ", message);
  }
  if (kind == Kind::dropped) return concat(count_of(count, "message"), " dropped: ", message);
  if (kind == Kind::interrupted && count > 1) return concat(message, " (", count, " times)");
  if (kind == Kind::damaged_bytes && count > faults_told(message)) {
    return concat(message, " (and ", count_of(count - faults_told(message), "more fault"), ")");
  }
  return message;
}

void Problems::report(const Problem& problem) {
  {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find_if(problems_, [&](const Problem& other) {
      return other.kind == problem.kind && other.subject == problem.subject;
    });
    if (known == problems_.end()) {
      // Each of a rotating folder's files may have one.
      const auto is_change = [](const Problem& other) {
        return other.kind == Problem::Kind::changed;
      };
      if (std::ranges::count_if(problems_, is_change) >= 20 && is_change(problem)) {
        problems_.erase(std::ranges::find_if(problems_, is_change));
      }
      problems_.push_back(problem);
    } else {
      if (problem.kind == Problem::Kind::damaged_bytes && known->count < most_faults_told &&
          known->message.find(problem.message) == std::string::npos) {
        append(known->message, fault_separator, problem.message);
      }
      known->count += problem.count;
      if (problem.kind == Problem::Kind::changed) known->message = problem.message;
    }
  }
  const std::scoped_lock lock(telling_mutex_);
  if (on_report_) on_report_(problem);
}

void Problems::stop_telling() {
  const std::scoped_lock lock(telling_mutex_);
  on_report_ = nullptr;
}

std::vector<Problem> Problems::list() const {
  const std::scoped_lock lock(mutex_);
  return problems_;
}

}  // namespace tailrace
