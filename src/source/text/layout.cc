#include "source/text/layout.h"

#include <algorithm>

#include "base/errors.h"
#include "base/utf8.h"
#include "decode/limits.h"
#include "source/text/json_line.h"
#include "source/text/lines.h"
#include "source/text/time_column.h"
#include "source/text/times.h"

namespace tailrace::source::text {
namespace {

/// How many lines that are not blank may come before the first row.
constexpr int max_title_lines = 200;
constexpr std::string_view separators = ",;\t|";

bool is_time(std::string_view text) {
  Clues clues;
  return read_time(text, clues).has_value();
}

std::string excerpt(std::string_view text) {
  constexpr size_t most = 60;
  return concat("'", printable(valid_utf8(text.substr(0, most))), text.size() > most ? "…'" : "'");
}

Status name_ambiguity(std::span<const std::string> names, std::span<const size_t> columns) {
  return invalid_argument("the time may be ", excerpt(names[columns[0]]), " or ",
                          excerpt(names[columns[1]]), ": give --time-column");
}

/// Each row is spelled out with the names of its columns.
Status check_size(std::span<const std::string> header) {
  if (header.size() > decode::max_columns) {
    return unsupported("it has ", header.size(), " columns, above the limit of ",
                       decode::max_columns);
  }
  for (const std::string& name : header) {
    if (name.size() <= decode::max_name_size) continue;
    return unsupported("the name of the column ", excerpt(name), " is above the limit of ",
                       decode::max_name_size, " bytes");
  }
  return {};
}

/// Is shown a file's lines, until it has found the first row.
class LayoutFinder {
 public:
  LayoutFinder(Bytes text, Encoding encoding, std::string_view wanted, bool is_final)
      : text_(text), encoding_(encoding), wanted_(wanted), is_final_(is_final) {}

  LayoutSearch find() && {
    LineCursor cursor(text_, encoding_, '\0', is_final_);
    int count = 0;
    for (Line line; !is_done_ && count < max_title_lines && cursor.next(line);) {
      const std::string_view content = trim_blanks(line.text);
      if (content.empty()) continue;
      ++count;
      if (content.starts_with('{') && !header_) {
        take_json(content, line);
      } else if (!has_json_ && line.offset >= header_end_ && !take_row(line)) {
        take_header(line);
        if (first_.empty()) first_ = content;
      }
    }
    if (!is_done_) conclude(count < max_title_lines);
    return std::move(search_);
  }

 private:
  void finish(Result<Layout> layout) {
    is_done_ = true;
    if (const Status fits = layout.ok() ? check_size(layout->header) : Status(); !fits.ok())
      layout = fits;
    search_.failure = layout.status();
    if (layout.ok()) search_.layout = *std::move(layout);
  }

  void take_json(std::string_view content, const Line& line) {
    has_json_ = true;
    const auto scalars = read_scalars(content, wanted_);
    if (!scalars) {
      note(unsupported("line ", line.number + 1, " is not a whole JSON object, as each line of ",
                       "JSON Lines must be"));
      return;
    }
    std::vector<std::string> names;
    for (const JsonScalar& scalar : *scalars) {
      if (is_time(scalar.text)) names.push_back(scalar.path);
    }
    const std::vector<size_t> columns = find_time_columns(names, wanted_);
    if (columns.size() > 1) {
      finish(name_ambiguity(names, columns));
    } else if (columns.size() == 1) {
      finish(Layout{encoding_, '\0', encoding_.mark_size, 0, names[columns[0]]});
    } else {
      note(lacks_time(content));
    }
  }

  /// The cells of the record that begins with `line`, and the cursor after it.
  LineCursor read_record(const Line& line, char separator, std::vector<std::string>& cells) const {
    LineCursor cursor(text_.subspan(line.offset), encoding_, separator, is_final_);
    Line record;
    if (!cursor.next(record) || !split_cells(record.text, separator, cells)) cells.clear();
    return cursor;
  }

  /// The header is the last line that names a time column before a line that has a time in it.
  void take_header(const Line& line) {
    size_t most_cells = 0;
    for (const char separator : separators) {
      std::vector<std::string> cells;
      const LineCursor after = read_record(line, separator, cells);
      if (cells.size() <= most_cells) continue;
      // As numpy writes a header.
      if (cells[0].starts_with("# ")) cells[0].erase(0, 2);
      std::vector<size_t> columns = find_time_columns(cells, wanted_);
      if (columns.empty()) continue;
      most_cells = cells.size();
      header_end_ = line.offset + after.offset();
      header_ = {encoding_,
                 separator,
                 encoding_.mark_size + header_end_,
                 line.number + after.breaks(),
                 cells[columns[0]],
                 cells,
                 columns[0],
                 find_date_column(cells)};
      candidates_ = std::move(columns);
      search_ = {.has_header = true};
    }
  }

  bool take_row(const Line& line) {
    if (!header_) return false;
    std::vector<std::string> cells;
    read_record(line, header_->separator, cells);
    if (std::ranges::all_of(cells, &std::string::empty)) return false;
    cells.resize(header_->header.size());
    std::vector<size_t> columns = candidates_;
    std::erase_if(columns, [&](size_t column) { return !is_time(cells[column]); });
    if (columns.empty()) {
      note(invalid_argument("line ", line.number + 1, ": ", excerpt(cells[header_->time_column]),
                            " in the column ", excerpt(header_->time_name),
                            " is not a time: ", "give another with --time-column"));
      return false;
    }
    header_->time_column = columns[0];
    header_->time_name = header_->header[columns[0]];
    finish(columns.size() > 1 ? name_ambiguity(header_->header, columns)
                              : Result<Layout>(*header_));
    return true;
  }

  Status lacks_time(std::string_view line) const {
    if (!wanted_.empty()) {
      return not_found("no time is in a column called ", excerpt(wanted_), "; the file begins ",
                       excerpt(line));
    }
    return unsupported("not a recording, nor a log with a column such as time or timestamp (name ",
                       "another with --time-column); it begins ", excerpt(line));
  }

  void note(Status failure) {
    if (search_.failure.ok()) search_.failure = std::move(failure);
  }

  void conclude(bool is_at_end) {
    if (header_ && is_final_ && search_.failure.ok()) finish(*header_);  // It has no rows.
    if (first_.starts_with("[{") || first_ == "[") {
      search_.failure = unsupported("it is a JSON array: JSON Lines has one object on each line");
    }
    note(lacks_time(first_));
    search_.may_follow = is_at_end && !is_final_;
  }

  Bytes text_;
  Encoding encoding_;
  std::string_view wanted_;
  bool is_final_;

  std::string first_;
  bool has_json_ = false;
  std::optional<Layout> header_;
  size_t header_end_ = 0;
  std::vector<size_t> candidates_;
  bool is_done_ = false;
  LayoutSearch search_;
};

}  // namespace

Result<LayoutSearch> find_layout(const InputFile& file, std::string_view time_column,
                                 bool is_whole) {
  for (size_t size = size_t{1} << 16;; size *= 16) {
    Buffer window;
    TR_ASSIGN(const size_t count, file.read_at(0, window.extend(size)));
    const Bytes start = window.bytes().first(count);
    const Encoding encoding = Encoding::of(start);
    const bool is_all = count < size;
    LayoutSearch search =
        LayoutFinder(start.subspan(encoding.mark_size), encoding, time_column, is_all && is_whole)
            .find();
    if (!search.may_follow || is_all) return search;
    search.may_follow = false;
    if (size >= max_line_size) return search;
  }
}

}  // namespace tailrace::source::text
