#include "metrics/dialect.h"

#include "base/text.h"
#include "base/time.h"

namespace tailrace::metrics {
namespace {

class DuckDbDialect final : public Dialect {
 public:
  std::string time_literal(Time time, Type column) const override {
    if (column == Type::timestamp && time % 1000 != 0)
      return concat("TIMESTAMP_NS '", spell_timestamp(time), "'");
    return concat(column == Type::zoned_timestamp ? "TIMESTAMPTZ '" : "TIMESTAMP '",
                  spell_timestamp(round_up_to_micros(time)), "'");
  }

  std::string epoch_nanos(std::string_view sql, Type /*type*/) const override {
    return concat("epoch_ns(", sql, ")");
  }

  std::string wall_clock(std::string_view sql, std::string_view zone) const override {
    return concat("timezone(", quote_text(zone), ", to_timestamp(", sql, "))");
  }
};

}  // namespace

std::string Dialect::quote_name(std::string_view name) const { return enclose(name, '"'); }
std::string Dialect::quote_text(std::string_view text) const { return enclose(text, '\''); }

std::string Dialect::ilike(std::string_view sql, std::string_view pattern) const {
  return concat("(lower(", sql, ") LIKE lower(", quote_text(pattern), ") ESCAPE ", quote_text("\\"),
                ")");
}

std::string Dialect::in_byte_order(std::string_view sql) const { return std::string(sql); }
std::string Dialect::as_text(std::string_view sql) const {
  return concat("CAST(", sql, " AS VARCHAR)");
}

std::string Dialect::literal(const Datum& value) const {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "TRUE" : "FALSE";
  if (const auto* text = std::get_if<std::string>(&value)) return quote_text(*text);
  if (const auto* integer = std::get_if<int64_t>(&value)) return concat(*integer);
  const auto* real = std::get_if<double>(&value);
  return real == nullptr ? "NULL" : concat(*real);
}

std::string spell_timestamp(Time time) {
  std::string text = format_timestamp(time);
  text[text.find('T')] = ' ';
  text.pop_back();
  return text;
}

Time round_up_to_micros(Time time) {
  return saturating_subtract(time, (time % 1000 - 1000) % 1000);
}

const Dialect& duckdb_dialect() {
  static const DuckDbDialect dialect;
  return dialect;
}

}  // namespace tailrace::metrics
