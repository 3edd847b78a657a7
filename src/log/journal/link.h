#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/file.h"

namespace tailrace::detail::journal {

/// Leads from an MCAP file to the journal that it was written through, which may be long gone.
struct Link {
  /// Nothing if the file names none, or not yet.
  static Result<std::optional<Link>> of(const InputFile& file, const std::string& path);
  /// Nothing, too, if it cannot be read.
  static std::optional<Link> of(const std::string& path);

  /// Whether the journal is there and its writer is not.
  Result<bool> is_abandoned() const;
  /// For a file that is gone: strikes it from an abandoned journal, which goes with the last.
  void discard() const;

  std::string journal;
  uint64_t file_id = 0;
};

/// By its name and its first bytes.
bool is_journal(const std::string& path);

}  // namespace tailrace::detail::journal
