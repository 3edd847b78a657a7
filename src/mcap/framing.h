#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcap/resync.h"

namespace tailrace::mcap {

/// Bytes in which no sound record is.
struct Gap {
  uint64_t begin = 0;
  uint64_t end = 0;
  std::string cause;

  std::string describe() const;
};

/// Tells, for one top-level record after another, whether its opcode and length can be believed. It
/// leaves a chunk whose content is damaged to whoever unpacks it, unless that chunk hides others.
class Framing {
 public:
  struct Verdict {
    enum class Kind {
      sound,
      unfinished,  ///< It is not all there, or zeros stand where the file's last bytes should be.
      broken,
      hopeless,  ///< The search has reached its limit.
    };
    Kind kind = Kind::sound;
    std::string cause;
    std::optional<Landing> landing;  ///< If it is broken, and something sound follows.
  };

  /// The work of all searches is at most this many times the file's size, and the allowance.
  static constexpr uint64_t most_passes = 64;
  static constexpr uint64_t allowance = uint64_t{64} << 20;

  Framing() = default;
  explicit Framing(Surroundings before) : before_(before) {}

  /// With `may_grow`, a record that is not all there is searched only if something is odd about it.
  Verdict judge(Probe& probe, uint64_t offset, bool may_grow);
  /// For a place that is known to be broken.
  Verdict search(Probe& probe, uint64_t offset, std::string cause);

  void begin_file(uint64_t start) { before_ = {start}; }
  uint64_t file_start() const { return before_.file_start; }

 private:
  Verdict judge_doubtful(Probe& probe, const Head& head, bool may_grow);
  Verdict judge_whole(Probe& probe, const Head& head);
  Verdict judge_partial(Probe& probe, const Head& head, bool may_grow);
  Verdict search_on(Probe& probe, uint64_t offset, std::string cause);
  Verdict break_at(Probe& probe, const Head& head, std::string cause);
  std::optional<Landing> find(Probe& probe, const Surroundings& before, Search search);
  /// Counts the work that it took, and adds what the searches could not tell.
  Verdict qualify(Probe& probe, uint64_t offset, Verdict verdict, bool may_grow);
  uint64_t work_left(const Probe& probe) const;

  Surroundings before_;
  uint64_t work_ = 0;
  std::optional<uint64_t> doubtful_file_;  ///< Of the searches for the next verdict.
  Search unanswered_;                      ///< The last search that came to the file's end.
};

/// The gaps among top-level records that start at `offset` in their file. Quick if there are none.
std::vector<Gap> find_gaps(Bytes records, uint64_t offset);

}  // namespace tailrace::mcap
