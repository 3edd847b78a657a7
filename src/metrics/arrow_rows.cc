#include "metrics/arrow_rows.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "base/stop.h"
#include "columns/buffer.h"
#include "columns/cell.h"
#include "metrics/calendar.h"
#include "metrics/connector.h"
#include "sql/interrupter.h"

namespace tailrace::metrics {
namespace {

Type type_of(const arrow::DataType& type) {
  if (arrow::is_integer(type.id())) return Type::integer;
  if (arrow::is_floating(type.id())) return Type::real;
  if (arrow::is_decimal(type.id()))
    return static_cast<const arrow::DecimalType&>(type).scale() == 0 ? Type::integer : Type::real;
  switch (type.id()) {
    case arrow::Type::BOOL: return Type::boolean;
    case arrow::Type::STRING: return Type::text;
    case arrow::Type::DATE32: return Type::date;
    case arrow::Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty()
                 ? Type::timestamp
                 : Type::zoned_timestamp;
    default: return Type::other;
  }
}

double real_of(const columns::Cell& cell) {
  double real = cell.number().value_or(0);
  if (cell.column()->type->id() == arrow::Type::FLOAT) {
    const std::string spelled = concat(static_cast<float>(real));
    std::from_chars(spelled.data(), spelled.data() + spelled.size(), real);
  }
  return real;
}

std::optional<Time> time_of(const columns::Cell& cell, Type type) {
  if (type != Type::date) return cell.integer();
  const Time days = cell.column()->GetValues<int32_t>(1)[cell.row()];
  return std::abs(days) > max_time / nanos_per_day ? std::nullopt
                                                   : std::optional(days * nanos_per_day);
}

Result<Datum> datum_of(const columns::Cell& cell, const Heading& heading) {
  if (cell.is_null()) return Datum();
  if (is_time(heading.type)) {
    if (const auto time = time_of(cell, heading.type)) return *time;
    return invalid_argument(heading.name, " has the time ", cell.text(),
                            ", which nanoseconds since 1970 cannot hold");
  }
  if (heading.type == Type::integer) {
    if (const auto integer = cell.integer()) return *integer;
  }
  if (is_number(heading.type)) return real_of(cell);
  if (heading.type == Type::boolean) return cell.number() != 0;
  return cell.text();
}

class RowsSink final : public sql::ResultSink {
 public:
  Status begin(const Fields& fields) override {
    for (const auto& field : fields)
      rows.headings.push_back({field->name(), type_of(*field->type())});
    return {};
  }

  Status write(std::span<const Column> columns, int64_t count) override {
    if (rows.rows.size() + count > max_rows) return too_many_rows();
    for (int64_t at = 0; at < count; ++at) {
      Row& row = rows.rows.emplace_back(columns.size());
      for (size_t i = 0; i < columns.size(); ++i) {
        TR_ASSIGN(row[i], datum_of({*columns[i], at}, rows.headings[i]));
      }
    }
    return {};
  }

  /// One integer that does not fit makes its column real.
  Status end() override {
    for (size_t i = 0; i < rows.headings.size(); ++i) {
      const auto is_real = [&](const Row& row) { return std::holds_alternative<double>(row[i]); };
      if (rows.headings[i].type == Type::integer && std::ranges::any_of(rows.rows, is_real))
        rows.make_real(i);
    }
    return {};
  }

  Rows rows;
};

std::shared_ptr<arrow::Buffer> bitmap(const Rows& rows, const auto& test) {
  Buffer buffer;
  const std::span<std::byte> bits = buffer.extend((rows.rows.size() + 7) / 8);
  std::ranges::fill(bits, std::byte{0});
  for (size_t at = 0; at < rows.rows.size(); ++at) {
    if (test(rows.rows[at])) bits[at / 8] |= std::byte{1} << (at % 8);
  }
  return columns::to_arrow(std::move(buffer));
}

Column column_of(const Rows& rows, size_t i) {
  const Type type = rows.headings[i].type;
  const int64_t count = std::ssize(rows.rows);
  auto validity = bitmap(rows, [&](const Row& row) { return !is_null(row[i]); });
  if (type == Type::boolean) {
    auto values = bitmap(rows, [&](const Row& row) { return row[i] == Datum(true); });
    return arrow::ArrayData::Make(arrow::boolean(), count, {validity, values});
  }
  Buffer data;
  if (type == Type::text || type == Type::other) {
    Buffer offsets;
    offsets.put(int32_t{0});
    for (const Row& row : rows.rows) {
      if (const auto* text = std::get_if<std::string>(&row[i])) data.append(to_bytes(*text));
      offsets.put(static_cast<int32_t>(data.size()));
    }
    return arrow::ArrayData::Make(
        arrow::utf8(), count,
        {validity, columns::to_arrow(std::move(offsets)), columns::to_arrow(std::move(data))});
  }
  for (const Row& row : rows.rows) {
    if (const auto* real = std::get_if<double>(&row[i])) {
      data.put(std::bit_cast<int64_t>(*real));
    } else {
      data.put(is_null(row[i]) ? int64_t{0} : std::get<int64_t>(row[i]));
    }
  }
  const ColumnType number = type == Type::real ? arrow::float64() : arrow::int64();
  return arrow::ArrayData::Make(is_time(type) ? arrow::timestamp(arrow::TimeUnit::NANO) : number,
                                count, {validity, columns::to_arrow(std::move(data))});
}

}  // namespace

Result<Rows> fetch_rows(const sql::Database& database, const std::string& sql,
                        const std::stop_token& stop) {
  const sql::Interrupter interrupter(database, stop);
  RowsSink sink;
  const Status status = sql::run_statements(database, sql, {.stop = stop}, sink);
  if (!status.ok()) return stop.stop_requested() ? interrupted() : status;
  TR_TRY(sink.end());
  return std::move(sink.rows);
}

Columns to_columns(const Rows& rows) {
  Columns out{.row_count = std::ssize(rows.rows)};
  for (size_t i = 0; i < rows.headings.size(); ++i) {
    out.columns.push_back(column_of(rows, i));
    out.fields.push_back(arrow::field(rows.headings[i].name, out.columns.back()->type));
  }
  return out;
}

size_t bytes_of(const Columns& columns) {
  constexpr size_t objects_for_each_column = 512;
  size_t total = 0;
  for (const Column& column : columns.columns)
    total += objects_for_each_column + arrow::util::TotalBufferSize(*column);
  return total;
}

}  // namespace tailrace::metrics
