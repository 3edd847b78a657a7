#pragma once

#include <functional>
#include <stop_token>

#include "columns/column.h"
#include "server/route.h"

namespace tailrace::server {

/// Runs SQL or a metrics query, and counts it. Its token stops it at the time limit, which the
/// error then names, or when its client leaves.
Status run_query(const Call& call, const std::function<Status(const std::stop_token&)>& query);

/// Writes a result's rows as objects, for as long as they fit.
class LimitedRows {
 public:
  static constexpr int64_t max_rows = 10'000;
  static constexpr size_t max_bytes = size_t{32} << 20;

  /// `json` is in an array, and appends to `text`.
  LimitedRows(JsonWriter& json, const std::string& text) : json_(json), text_(text) {}

  void write(const Fields& fields, std::span<const Column> columns, int64_t rows);
  /// Whether a row was left out.
  bool is_truncated() const { return is_truncated_; }

 private:
  JsonWriter& json_;
  const std::string& text_;
  int64_t written_ = 0;
  bool is_truncated_ = false;
};

}  // namespace tailrace::server
