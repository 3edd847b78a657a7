#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/status.h"
#include "tailrace/time_range.h"

// Of Arrow's C data interface, which needs no Arrow library.
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

/// The answers to queries. They are immutable, cheap to copy, safe to share between threads, and
/// outlive what gave them.
namespace tailrace {

namespace detail {
struct Handles;
struct TableData;
}  // namespace detail

/// A number, text, bytes, a list, a struct or null. Asking for what it lacks gives null or nothing.
class Value {
 public:
  Value() = default;

  bool is_null() const { return column_ == nullptr; }
  /// Of any number, and of a boolean as 0 or 1.
  std::optional<double> number() const;
  /// Of an integer that fits, and of a timestamp as nanoseconds.
  std::optional<int64_t> integer() const;
  /// A string as it is, null as "", and all else as JSON spells it.
  std::string text() const;
  /// Of a blob or a string. Valid while this value or a copy of it lives.
  std::span<const std::byte> bytes() const;
  std::string json() const;

  /// A struct's member.
  Value operator[](std::string_view name) const;
  std::vector<std::string> names() const;
  /// A list's elements.
  std::vector<Value> items() const;

  /// As an array of length one, which the caller must release.
  Status export_to(ArrowArray* array, ArrowSchema* schema) const;

 private:
  friend struct detail::Handles;

  std::shared_ptr<const void> column_;
  int64_t row_ = 0;
};

/// Times at which some of a topic's rows were given up, to stay within the memory limit or because
/// their file was deleted.
struct CollectedSpan {
  std::string recording;
  std::string topic;
  std::string timeline;
  TimeRange times;

  bool operator==(const CollectedSpan&) const = default;
};

class Table {
 public:
  Table();

  int64_t row_count() const;
  std::vector<std::string> column_names() const;
  /// A struct with a member for each column. Null past the end.
  Value operator[](int64_t row) const;

  // These two are valid while the table lives.

  /// Where the query met collected rows, and so is incomplete. Empty if it is whole.
  const std::vector<CollectedSpan>& collected() const;
  /// Of a range query: the times of the clears in it, ascending.
  const std::vector<Time>& clears() const;

  /// Without a copy. The caller must release the stream.
  Status export_to(ArrowArrayStream* stream) const;

 private:
  friend struct detail::Handles;

  std::shared_ptr<const detail::TableData> data_;
};

}  // namespace tailrace
