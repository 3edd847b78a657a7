#pragma once

#include <duckdb.h>

#include <utility>

namespace tailrace::sql {

/// Owns an object of DuckDB's C API.
template <typename Raw, void (*destroy)(Raw*)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Raw raw) : raw_(raw) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, {})) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() { destroy(&raw_); }

  Raw get() const { return raw_; }
  /// For the calls that fill in an object, or take one by address.
  Raw* address() { return &raw_; }

 private:
  Raw raw_{};
};

using DataChunk = Handle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using LogicalType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using QueryResult = Handle<duckdb_result, duckdb_destroy_result>;
using Statement = Handle<duckdb_prepared_statement, duckdb_destroy_prepare>;
using Value = Handle<duckdb_value, duckdb_destroy_value>;

}  // namespace tailrace::sql
