#include "metrics/filter.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/time.h"
#include "base/utf8.h"

namespace tailrace::metrics {
namespace {

using Op = MetricsFilter::Op;

constexpr int max_depth = 32;
constexpr const char* always = "(1 = 1)";
constexpr const char* never = "(1 = 0)";

std::string as_text(const Datum& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<int64_t>(&value)) return concat(*integer);
  return concat(std::get<double>(value));
}

/// Engines differ in what they convert by themselves, so none is left to.
Result<Datum> read_as(const Term& field, const Datum& value) {
  const std::string text = as_text(value);
  const auto refuse = [&](std::string_view wanted) {
    return invalid_argument(field.name, " is compared with ", wanted, ", not with \"",
                            printable(valid_utf8(text)), '"');
  };
  if (is_number(field.type)) {
    const Datum number = parse_number(text);
    return is_null(number) ? Result<Datum>(refuse("a number")) : number;
  }
  if (is_time(field.type)) {
    const Result<Time> time = parse_time(text);
    return time.ok() ? Result<Datum>(*time) : refuse("a time");
  }
  if (field.type == Type::boolean) {
    const std::string word = ascii_lower(text);
    return word == "true" || word == "false" ? Result<Datum>(word == "true")
                                             : refuse("true or false");
  }
  if (is_utf8_without_null(text)) return Datum(text);
  return refuse("UTF-8 text that has no null byte");
}

class FilterWriter {
 public:
  FilterWriter(std::span<const Term> fields, std::string_view kind, const Dialect& dialect)
      : fields_(fields), kind_(kind), dialect_(dialect) {}

  Result<std::string> write(const MetricsFilter& filter, int depth) const {
    if (filter.op == Op::all || filter.op == Op::any) return group(filter, depth);
    TR_ASSIGN(Term field, find_term(fields_, filter.field, kind_));
    if (is_time(field.type)) field.sql = dialect_.epoch_nanos(field.sql, field.type);
    const bool takes_list = filter.op == Op::in || filter.op == Op::nin;
    if (!takes_list && filter.values.size() != 1)
      return invalid_argument("this comparison of ", field.name, " takes one value");
    if (takes_list || filter.op == Op::eq || filter.op == Op::neq)
      return membership(field, filter.values, filter.op == Op::nin || filter.op == Op::neq);
    if (is_null(filter.values[0]))
      return invalid_argument(field.name, " can only be equal or unequal to null");
    if (filter.op == Op::ilike || filter.op == Op::nilike) return match(field, filter);
    return order(field, filter);
  }

 private:
  Result<std::string> group(const MetricsFilter& filter, int depth) const {
    if (depth == max_depth) return invalid_argument("filters nest over ", max_depth, " deep");
    if (!filter.field.empty())
      return invalid_argument("the filter on ", printable(filter.field), " has no comparison");
    std::vector<std::string> parts;
    for (const MetricsFilter& each : filter.filters) {
      TR_ASSIGN(parts.emplace_back(), write(each, depth + 1));
    }
    if (parts.empty()) return filter.op == Op::all ? always : never;
    if (parts.size() == 1) return parts[0];
    return concat('(', join(parts, filter.op == Op::all ? " AND " : " OR "), ')');
  }

  /// Null is a value like any other here, so that `in` and `nin` share out all rows.
  Result<std::string> membership(const Term& field, const std::vector<Datum>& values,
                                 bool is_negated) const {
    std::vector<std::string> literals;
    for (const Datum& value : values) {
      if (is_null(value)) continue;
      TR_ASSIGN(const Datum typed, read_as(field, value));
      literals.push_back(dialect_.literal(typed));
    }
    const bool has_null = literals.size() < values.size();
    if (literals.empty() && !has_null) return is_negated ? always : never;
    if (literals.empty()) return concat('(', field.sql, is_negated ? " IS NOT NULL)" : " IS NULL)");
    const std::string test =
        concat(field.sql, is_negated ? " NOT IN (" : " IN (", join(literals, ", "), ')');
    if (has_null == is_negated) return concat('(', test, ')');
    return concat('(', test, " OR ", field.sql, " IS NULL)");
  }

  Result<std::string> match(const Term& field, const MetricsFilter& filter) const {
    if (field.type != Type::text && field.type != Type::other)
      return invalid_argument(field.name, " is not text, so no pattern can match it");
    TR_ASSIGN(const Datum value, read_as(field, filter.values[0]));
    const auto& pattern = std::get<std::string>(value);
    if ((pattern.size() - (pattern.find_last_not_of('\\') + 1)) % 2 == 1)
      return invalid_argument("the pattern for ", field.name, " ends in a lone backslash");
    std::string test = dialect_.ilike(field.sql, pattern);
    if (filter.op == Op::ilike) return test;
    return concat("(NOT ", test, " OR ", field.sql, " IS NULL)");
  }

  Result<std::string> order(const Term& field, const MetricsFilter& filter) const {
    TR_ASSIGN(const Datum value, read_as(field, filter.values[0]));
    const bool is_text = std::holds_alternative<std::string>(value);
    return concat('(', is_text ? dialect_.in_byte_order(field.sql) : field.sql,
                  filter.op == Op::lt || filter.op == Op::lte ? " <" : " >",
                  filter.op == Op::lte || filter.op == Op::gte ? "= " : " ",
                  dialect_.literal(value), ')');
  }

  std::span<const Term> fields_;
  std::string_view kind_;
  const Dialect& dialect_;
};

}  // namespace

Result<Term> find_term(std::span<const Term> terms, std::string_view name, std::string_view kind) {
  std::vector<std::string> names;
  for (const Term& term : terms) {
    if (term.name == name) return term;
    names.push_back(term.name);
  }
  return invalid_argument(unknown_name(kind, printable(name), names).message());
}

Result<std::string> filter_sql(const MetricsFilter& filter, std::span<const Term> fields,
                               std::string_view kind, const Dialect& dialect) {
  TR_ASSIGN(const std::string sql, FilterWriter(fields, kind, dialect).write(filter, 0));
  return sql == always ? "" : sql;
}

Datum parse_number(std::string_view text) {
  if (const auto integer = parse_integer<int64_t>(text)) return *integer;
  double real = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  return error == std::errc{} && end == text.end() && std::isfinite(real) ? Datum(real) : Datum();
}

}  // namespace tailrace::metrics
