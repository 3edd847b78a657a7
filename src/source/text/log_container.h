#pragma once

#include <memory>
#include <mutex>

#include "source/container.h"
#include "source/text/layout.h"
#include "source/text/spelling.h"

namespace tailrace::source::text {

/// Takes the rows out of a CSV or JSON Lines log, between two offsets at which lines begin.
class LogContainer final : public Container {
 public:
  static constexpr uint16_t channel_id = 1;

  LogContainer(std::shared_ptr<const InputFile> file, Layout layout, Spelling spelling)
      : file_(std::move(file)), layout_(std::move(layout)), spelling_(spelling) {}

  Result<Extract> extract(uint64_t begin, uint64_t end) const override;

  struct Stretch {
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t first_line = 0;  ///< How many come before it.
    bool is_final = false;    ///< Whether its last line needs no break.
  };
  struct Reading {
    Extract extract;
    uint64_t end = 0;  ///< Of the last whole line.
    uint64_t lines = 0;
    std::string doubt;  ///< If there is one, the rest is void.
  };
  /// Reads a stretch for the first time, and learns from it how the log is spelled. What is learnt
  /// changes no earlier row, since that would have raised a doubt.
  Result<Reading> read_first(const Stretch& stretch);

 private:
  Reading read(Bytes bytes, const Stretch& stretch, Clues& clues) const;
  Spelling spelling() const;

  const std::shared_ptr<const InputFile> file_;
  const Layout layout_;
  mutable std::mutex mutex_;
  Spelling spelling_;
};

}  // namespace tailrace::source::text
