#include "source/text/lines.h"

#include <algorithm>
#include <utility>

namespace tailrace::source::text {
namespace {

using namespace std::string_view_literals;

/// A quote that is not closed within this is a stray one.
constexpr size_t max_quoted_size = size_t{1} << 20;

bool is_break(char c) { return c == '\n' || c == '\r'; }

/// `rest` follows an opening quote. Takes the cell up to its closing quote.
bool take_quoted(std::string_view& rest, std::string& cell) {
  for (size_t i = 0; i < rest.size(); ++i) {
    const std::string_view from = rest.substr(i);
    if (from.starts_with("\"\"") || from.starts_with("\r\n")) {
      cell += rest[++i];
    } else if (rest[i] == '"') {
      rest.remove_prefix(i + 1);
      return true;
    } else {
      cell += rest[i] == '\r' ? '\n' : rest[i];
    }
  }
  return false;
}

}  // namespace

std::string_view trim_blanks(std::string_view text) {
  for (size_t size = 0; std::exchange(size, text.size()) != text.size();) {
    // A file that was joined to another brings its byte-order mark, and a loss of power zeros.
    for (const std::string_view blank : {" "sv, "\t"sv, "\0"sv, "\xC2\xA0"sv, "\xEF\xBB\xBF"sv}) {
      while (text.starts_with(blank)) text.remove_prefix(blank.size());
      while (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

bool LineCursor::next(Line& line) {
  const size_t width = encoding_.width;
  const size_t end = find_end();
  if (end == bytes_.size() && (!is_final_ || end == offset_)) return false;
  line = {encoding_.to_utf8(bytes_.subspan(offset_, end - offset_)), offset_, breaks_,
          end < bytes_.size()};
  offset_ = std::min(end + width, bytes_.size());
  if (offset_ < bytes_.size() && at(end) == '\r' && at(offset_) == '\n') offset_ += width;
  breaks_ += std::ranges::count(line.text, '\n') + (line.has_break ? 1 : 0);
  return true;
}

size_t LineCursor::find_end() const {
  bool starts_cell = true;
  size_t offset = offset_;
  while (offset < bytes_.size() && !is_break(at(offset))) {
    const char c = at(offset);
    if (c == '"' && starts_cell && separator_ != '\0') {
      offset = skip_quoted(offset).value_or(bytes_.size());
    } else {
      offset += encoding_.width;
    }
    starts_cell = c == separator_ || (starts_cell && c == ' ');
  }
  return offset;
}

std::optional<size_t> LineCursor::skip_quoted(size_t quote) const {
  const size_t width = encoding_.width;
  const size_t stray = quote + width;
  for (size_t offset = stray; offset < bytes_.size(); offset += width) {
    if (offset - quote > max_quoted_size) return stray;
    if (at(offset) != '"') continue;
    offset += width;
    if (offset == bytes_.size()) return offset;
    const char after = at(offset);
    if (after == '"') continue;
    return after == separator_ || after == ' ' || is_break(after) ? offset : stray;
  }
  return is_final_ ? std::optional(stray) : std::nullopt;
}

bool split_cells(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.clear();
  while (true) {
    std::string& cell = cells.emplace_back();
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (line.starts_with('"')) {
      line.remove_prefix(1);
      if (!take_quoted(line, cell)) return false;
    }
    const size_t end = line.find(separator);
    cell += trim_blanks(line.substr(0, end));
    if (end == std::string_view::npos) return true;
    line.remove_prefix(end + 1);
  }
}

}  // namespace tailrace::source::text
