#pragma once

#include <string>
#include <vector>

#include "source/text/layout.h"
#include "source/text/lines.h"
#include "source/text/spelling.h"
#include "tailrace/time_range.h"

namespace tailrace::source::text {

/// Turns a log's lines into JSON messages.
class RowReader {
 public:
  struct Row {
    Time time = 0;
    std::string json;  ///< Empty for a line that holds no data, such as a comment.
  };

  /// `layout` must outlive it.
  explicit RowReader(const Layout& layout);

  /// Fails, saying why, for a line that has to be skipped.
  Result<Row> read(const Line& line, Clues& clues);

 private:
  Result<Row> read_json(std::string_view line, Clues& clues) const;
  Result<Row> read_csv(const Line& line, Clues& clues);
  Result<Time> time_of(std::string_view text, Clues& clues) const;
  std::string cell_to_json(const std::string& cell, bool is_time, Clues& clues) const;

  const Layout& layout_;
  std::vector<std::string> names_;  ///< The header's, made unique.
  std::vector<std::string> cells_;
};

}  // namespace tailrace::source::text
