#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/text/encoding.h"

namespace tailrace::source::text {

inline constexpr size_t max_line_size = size_t{16} << 20;

/// Without the blanks at its ends, no-break spaces included.
std::string_view trim_blanks(std::string_view text);

struct Line {
  std::string text;     ///< In UTF-8, without its line break.
  size_t offset = 0;    ///< In the bytes that it came from.
  uint64_t number = 0;  ///< How many line breaks come before it there.
  bool has_break = false;
};

/// Cuts text into lines, which end with LF, CRLF or CR.
class LineCursor {
 public:
  /// With a `separator`, a break in a quoted cell ends no line. `is_final` says that nothing
  /// follows `bytes`, so that their last line needs no break.
  LineCursor(Bytes bytes, Encoding encoding, char separator, bool is_final)
      : bytes_(bytes.first(bytes.size() - bytes.size() % encoding.width)),
        encoding_(encoding),
        separator_(separator),
        is_final_(is_final) {}

  /// False when no whole line is left.
  bool next(Line& line);

  /// Where the next line starts, and how many breaks come before it.
  size_t offset() const { return offset_; }
  uint64_t breaks() const { return breaks_; }

 private:
  char at(size_t offset) const { return encoding_.unit_at(bytes_, offset); }
  /// Of the next line's break; the end of the bytes if it has none.
  size_t find_end() const;
  /// Where to go on from the quote that opens a cell: after the closing one, or after this one if
  /// the cell is malformed, so that it swallows no other line. Nothing if that is yet to be seen.
  std::optional<size_t> skip_quoted(size_t quote) const;

  Bytes bytes_;
  Encoding encoding_;
  char separator_;
  bool is_final_;
  size_t offset_ = 0;
  uint64_t breaks_ = 0;
};

/// A CSV line's cells, without their quotes and the blanks around them. False if a quote is left
/// open.
bool split_cells(std::string_view line, char separator, std::vector<std::string>& cells);

}  // namespace tailrace::source::text
