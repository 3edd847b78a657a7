#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace tailrace {

/// Something wrong with the input that did not stop the work.
struct Problem {
  enum class Kind {
    unfinished,     ///< A file has no footer. Nothing is lost.
    changed,        ///< A followed file was renamed, replaced or deleted.
    interrupted,    ///< A connection was lost, and with it what was sent meanwhile.
    dropped,        ///< A server left out messages that its client did not take in time.
    undecodable,    ///< A channel's encoding or schema cannot be read. Its bytes can.
    bad_messages,   ///< Messages do not fit their schema.
    damaged_bytes,  ///< Part of a file was skipped.
  };

  Kind kind = Kind::damaged_bytes;
  std::string subject;  ///< A topic or a file.
  std::string message;  ///< About the first occurrence; of a change, the last.
  uint64_t count = 1;
  uint64_t faults_told = 1;  ///< How many of `count` the message spells out.

  bool is_damage() const { return kind == Kind::bad_messages || kind == Kind::damaged_bytes; }
  /// One line for people.
  std::string describe() const;
};

/// Counts problems by kind and subject, so that memory does not grow with repeats. Thread-safe.
class Problems {
 public:
  /// `on_report` hears of each report after it is counted, on the reporting thread.
  explicit Problems(std::function<void(const Problem&)> on_report = {})
      : on_report_(std::move(on_report)) {}

  void report(const Problem& problem);
  std::vector<Problem> list() const;
  bool has(Problem::Kind kind, const std::string& subject) const;
  /// On return, `on_report` is not running and is not called again.
  void stop_telling();

 private:
  struct Entry {
    Problem problem;
    std::vector<std::string> faults;  ///< The parts of its message, if that may have several.
  };
  using Key = std::pair<Problem::Kind, std::string>;

  void add(const Problem& problem);

  std::mutex telling_mutex_;
  std::function<void(const Problem&)> on_report_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  ///< In the order of their first reports.
  std::map<Key, std::list<Entry>::iterator> places_;
  std::deque<Key> changes_;  ///< Oldest first.
};

}  // namespace tailrace
