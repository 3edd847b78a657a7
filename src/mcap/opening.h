#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "tailrace/recording_info.h"

namespace tailrace::mcap {

/// It ends within a file's first so many bytes, which is far more than a name and labels take.
inline constexpr uint64_t max_opening_size = uint64_t{4} << 20;

/// What the SDK says of a file in the record after its header.
struct Opening {
  RecordingInfo recording;
  uint64_t file_id = 0;
  std::string series_file;  ///< See series_file_key.
  std::string journal;      ///< See journal_key.
};

/// Nothing if the file does not begin so, or not yet. An error if it cannot be read.
Result<std::optional<Opening>> read_opening(const InputFile& file);

}  // namespace tailrace::mcap
