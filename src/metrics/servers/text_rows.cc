#include "metrics/servers/text_rows.h"

#include <charconv>

#include "base/errors.h"
#include "base/time.h"
#include "base/utf8.h"
#include "metrics/calendar.h"

namespace tailrace::metrics {
namespace {

/// Also of "12.000".
std::optional<int64_t> read_whole(std::string_view text) {
  const size_t point = text.find('.');
  if (point != std::string_view::npos &&
      text.find_first_not_of('0', point + 1) != std::string_view::npos)
    return std::nullopt;
  return parse_integer<int64_t>(text.substr(0, point));
}

Result<Datum> read_real(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return unsupported("no double holds it");
  return value;
}

/// A date, then perhaps a time of day, then perhaps "+00", " +05:30" or " Europe/Berlin".
Result<Datum> read_time(std::string_view text) {
  constexpr size_t date_size = std::string_view("2024-05-15").size();
  constexpr size_t nanos_size = std::string_view("2024-05-15 08:30:00.123456789").size();
  const size_t end = std::min(text.find_first_not_of("0123456789:.", date_size + 1), text.size());
  std::string iso(text.substr(0, std::min(end, nanos_size)));
  std::string_view zone = text.substr(end);
  if (zone.starts_with(' ')) zone.remove_prefix(1);
  if (iso.size() > date_size) iso[date_size] = 'T';
  const bool is_offset = zone.starts_with('+') || zone.starts_with('-');
  if (is_offset) append(iso, zone, zone.size() == 3 ? ":00" : "");
  const Result<Time> time = parse_time(iso);
  if (!time.ok() || zone == "BC") return unsupported("times must lie between 1678 and 2262");
  if (is_offset || zone.empty() || zone == "UTC") return *time;
  const Result<Calendar> calendar = Calendar::make(zone, 1);
  if (!calendar.ok()) return unsupported("its zone is unknown here");
  return calendar->from_wall(*time);
}

}  // namespace

void TextRows::add_heading(std::string name, Type type) {
  rows_.headings.push_back({std::move(name), keeps_text_ ? Type::text : type});
}

Status TextRows::add_row(std::span<const Cell> cells) {
  if (rows_.rows.size() == max_rows) return too_many_rows();
  Row row(cells.size());
  for (size_t column = 0; column < cells.size(); ++column) {
    const Cell& cell = cells[column];
    if (!cell) continue;
    Result<Datum> value = read(column, *cell);
    if (!value.ok()) {
      return within(concat("cannot read ", printable(cell->substr(0, 60)), " in the column ",
                           rows_.headings[column].name),
                    value.status());
    }
    row[column] = *std::move(value);
  }
  rows_.rows.push_back(std::move(row));
  return {};
}

Result<Datum> TextRows::read(size_t column, std::string_view text) {
  const Type type = rows_.headings[column].type;
  if (type == Type::boolean) return text.starts_with('t');
  if (is_time(type)) return read_time(text);
  if (!is_number(type)) return valid_utf8(text);
  if (type == Type::integer) {
    if (const std::optional<int64_t> whole = read_whole(text)) return *whole;
    rows_.make_real(column);
  }
  return read_real(text);
}

}  // namespace tailrace::metrics
