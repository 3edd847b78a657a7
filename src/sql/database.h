#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/handle.h"
#include "sql/query.h"

namespace tailrace::sql {

/// An empty DuckDB database in memory, with one connection.
class Database {
 public:
  static Result<Database> open(const Options& options);

  duckdb_database raw() const { return database_.get(); }
  duckdb_connection connection() const { return connection_.get(); }

  /// Runs SQL that we composed.
  Status execute(const std::string& sql) const;
  /// The first value that `sql`, which we composed, gives. Nothing for null.
  Result<std::optional<std::string>> fetch_text(const std::string& sql) const;
  /// The syntax tree of anyone's SQL, or else DuckDB's complaint, as JSON. It binds nothing.
  Result<std::string> parse(const std::string& sql) const;
  /// Writes the result of a SELECT that we composed.
  Status copy_to_parquet(const std::string& select, const std::string& path) const;

  /// A table function. `extra` is what its calls get, and must outlive the database.
  struct TableFunction {
    const char* name;
    void* extra;
    duckdb_table_function_bind_t bind;
    duckdb_table_function_init_t init;
    duckdb_table_function_t read;
    void (*set_more)(duckdb_table_function) = nullptr;
  };
  Status add(const TableFunction& function) const;

 private:
  Handle<duckdb_database, duckdb_close> database_;
  Handle<duckdb_connection, duckdb_disconnect> connection_;
};

/// Gives `sink` the result of the last statement in `sql`, and does not end it.
Status run_statements(const Database& database, const std::string& sql, const Options& options,
                      ResultSink& sink);

/// DuckDB's message, as one line.
Status sql_error(const char* message);

std::string quote_name(std::string_view name);
std::string quote_text(std::string_view text);
/// The pattern that matches only this path. DuckDB's readers take every path for a pattern.
std::string escape_glob(std::string_view path);

}  // namespace tailrace::sql
