#include "source/text/rows.h"

#include <algorithm>

#include "base/errors.h"
#include "base/json_writer.h"
#include "base/utf8.h"
#include "source/text/json_line.h"
#include "source/text/numbers.h"
#include "source/text/times.h"

namespace tailrace::source::text {
namespace {

/// The JSON of a word that stands for a value; empty for any other.
std::string_view read_word(std::string_view cell) {
  if (cell.empty() || cell == "NA") return "null";
  if (cell.size() > std::string_view("-infinity").size()) return {};
  const std::string word = ascii_lower(cell);
  if (word == "null" || word == "n/a" || word == "#n/a") return "null";
  if (word.starts_with('#') && word.ends_with('!')) return "null";  // As a spreadsheet's #DIV/0!
  if (word == "true") return "true";
  if (word == "false") return "false";
  if (word == "nan" || word == "-nan") return "NaN";
  if (word == "inf" || word == "+inf" || word == "infinity") return "Infinity";
  if (word == "-inf" || word == "-infinity") return "-Infinity";
  return {};
}

/// As serial numbers and codes are written, whose zeros matter.
bool has_leading_zero(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && std::ranges::all_of(cell, is_digit);
}

}  // namespace

RowReader::RowReader(const Layout& layout) : layout_(layout) {
  UniqueNames names;
  for (const std::string& name : layout.header) {
    names_.push_back(names.take(name.empty() ? concat("column_", names_.size() + 1) : name));
  }
}

Result<RowReader::Row> RowReader::read(const Line& line, Clues& clues) {
  const std::string_view content = trim_blanks(line.text);
  if (content.empty()) return Row();
  Result<Row> row = layout_.is_json() ? read_json(content, clues) : read_csv(line, clues);
  if (!row.ok() && (content.starts_with('#') || content.starts_with("//"))) return Row();
  return row;
}

Result<Time> RowReader::time_of(std::string_view text, Clues& clues) const {
  if (text.empty()) return damaged("it has no ", printable(layout_.time_name));
  if (const std::optional<Time> time = read_time(text, clues)) return *time;
  return damaged("'", printable(valid_utf8(text.substr(0, 60))), "' is not a time");
}

Result<RowReader::Row> RowReader::read_json(std::string_view line, Clues& clues) const {
  const auto scalars = read_scalars(line, layout_.time_name);
  if (!scalars) return damaged("it is not a JSON object");
  const JsonScalar found = scalars->empty() ? JsonScalar() : scalars->back();
  Clues in_seconds{.known = {.time_unit = 9}};
  TR_ASSIGN(const Time time, time_of(found.text, found.is_stamp ? in_seconds : clues));
  return Row{time, std::string(line)};
}

Result<RowReader::Row> RowReader::read_csv(const Line& line, Clues& clues) {
  if (!split_cells(line.text, layout_.separator, cells_)) return damaged("a quote is left open");
  if (std::ranges::all_of(cells_, &std::string::empty)) return Row();
  const size_t count = cells_.size();
  while (cells_.size() > names_.size() && cells_.back().empty()) cells_.pop_back();
  // A line that is short may lack only its last values, unless the file ends within it.
  if (cells_.size() > names_.size() || (count < names_.size() && !line.has_break)) {
    return damaged("it has ", count_of(count, "cell"), ", and the header ", names_.size());
  }
  cells_.resize(names_.size());
  // A logger that starts again writes its header again.
  if (cells_[layout_.time_column] == layout_.time_name) {
    if (std::equal(cells_.begin() + 1, cells_.end(), layout_.header.begin() + 1)) return Row();
    return damaged("it is a header with other columns, and the rows below keep the first one's");
  }

  std::string when = cells_[layout_.time_column];
  if (layout_.date_column && is_clock(when)) when = concat(cells_[*layout_.date_column], " ", when);
  Row row;
  TR_ASSIGN(row.time, time_of(when, clues));
  JsonWriter json(row.json);
  json.begin_object();
  for (size_t i = 0; i < cells_.size(); ++i) {
    if (cells_[i].empty() && layout_.header[i].empty()) continue;
    json.key(names_[i]).raw(cell_to_json(cells_[i], i == layout_.time_column, clues));
  }
  json.end_object();
  return row;
}

std::string RowReader::cell_to_json(const std::string& cell, bool is_time, Clues& clues) const {
  std::optional<Numeral> number = Numeral::parse(cell);
  if (number && (is_time || !has_leading_zero(cell))) {
    // Between commas a point is a decimal one, whatever quoted cells may show.
    if (layout_.separator == ',' && number->mark == '.' && number->is_ambiguous &&
        !layout_.has_stated_mark) {
      number->is_ambiguous = false;
    }
    if (!is_time && number->mark != '\0' && !number->is_ambiguous) clues.show_mark(number->mark);
    if (number->is_ambiguous && number->mark == '.' && layout_.separator != ';') {
      clues.likely_mark = clues.likely_mark.value_or('.');
    }
    number->settle(clues);
    return number->to_json();
  }
  std::string json(read_word(cell));
  if (json.empty()) JsonWriter(json).value(cell);
  return json;
}

}  // namespace tailrace::source::text
