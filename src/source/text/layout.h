#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "source/text/encoding.h"

namespace tailrace::source::text {

/// What the first lines of a CSV or JSON Lines log tell of the rest.
struct Layout {
  Encoding encoding;
  char separator = '\0';     ///< None in JSON Lines.
  uint64_t data_offset = 0;  ///< Past any titles and the header.
  uint64_t data_line = 0;    ///< How many lines come before that.
  std::string time_name;

  // Of CSV.
  std::vector<std::string> header;
  size_t time_column = 0;
  std::optional<size_t> date_column;  ///< Goes with a time of day.
  bool has_stated_mark = false;       ///< Whether the user gave the decimal mark.

  bool is_json() const { return separator == '\0'; }
};

struct LayoutSearch {
  std::optional<Layout> layout;
  Status failure;           ///< Why there is none.
  bool has_header = false;  ///< Whether a line names a time column.
  bool may_follow = false;  ///< Whether more lines could change that there is none.
};

/// `time_column` is the user's choice, or empty. `is_whole` says that the file will not grow.
Result<LayoutSearch> find_layout(const InputFile& file, std::string_view time_column,
                                 bool is_whole);

}  // namespace tailrace::source::text
