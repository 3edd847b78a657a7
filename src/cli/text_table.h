#pragma once

#include <string>
#include <vector>

namespace tailrace::cli {

/// Lines up cells in columns for people to read. Cells must be printable.
class TextTable {
 public:
  using Cells = std::vector<std::string>;
  enum class Align { left, right };

  explicit TextTable(std::vector<Align> alignments)
      : alignments_(std::move(alignments)), widths_(alignments_.size()) {}

  /// Widens the columns to hold these cells.
  void fit(const Cells& cells);
  /// With its newline. A cell that was not fitted may push the rest of its line to the right.
  std::string line(const Cells& cells) const;
  std::string rule() const;

 private:
  std::vector<Align> alignments_;
  std::vector<size_t> widths_;
};

/// `text`, or if that has more than `width` characters, its start and an ellipsis.
std::string shorten(std::string text, size_t width);

}  // namespace tailrace::cli
