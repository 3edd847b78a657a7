#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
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
  /// On return, `on_report` is not running and is not called again.
  void stop_telling();

 private:
  std::mutex telling_mutex_;
  std::function<void(const Problem&)> on_report_;
  mutable std::mutex mutex_;
  std::vector<Problem> problems_;
};

}  // namespace tailrace
