#pragma once

#include <optional>
#include <span>
#include <string>

#include "metrics/dialect.h"
#include "tailrace/metrics.h"

namespace tailrace::metrics {

/// A named expression.
struct Term {
  std::string name;
  std::string sql;
  Type type = Type::other;
};

/// `kind` says in an error what the terms are.
Result<Term> find_term(std::span<const Term> terms, std::string_view name, std::string_view kind);

/// The condition, with each value read as its field's type and then quoted. Empty if it lets
/// everything pass.
Result<std::string> filter_sql(const MetricsFilter& filter, std::span<const Term> fields,
                               std::string_view kind, const Dialect& dialect);

/// An integer or a finite real. Null if the text is neither.
Datum parse_number(std::string_view text);

/// Reads the JSON of a query's `where` or `having`.
Result<MetricsFilter> parse_filter(std::string_view json);

}  // namespace tailrace::metrics
