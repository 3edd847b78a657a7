#include "sql/database.h"

#include <unistd.h>

#include <atomic>
#include <vector>

#include "base/errors.h"
#include "base/file.h"

namespace tailrace::sql {
namespace {

std::vector<std::pair<const char*, std::string>> settings_for(const Options& options) {
  static std::atomic<uint64_t> databases = 0;
  // DuckDB makes the folder if it has to spill, and removes it again.
  const std::string spill_folder =
      concat(scratch_folder(), "/tailrace-", ::getpid(), "-", ++databases);
  std::vector<std::pair<const char*, std::string>> settings = {
      {"autoinstall_known_extensions", "false"},
      {"autoload_known_extensions", "false"},
      {"temp_directory", options.trusted ? spill_folder : ""},
  };
  if (options.memory_bytes)
    settings.emplace_back("memory_limit", concat(*options.memory_bytes, "B"));
  return settings;
}

}  // namespace

Result<Database> Database::open(const Options& options) {
  Handle<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.address());
  for (const auto& [name, value] : settings_for(options)) {
    if (duckdb_set_config(config.get(), name, value.c_str()) != DuckDBSuccess) {
      return unsupported("DuckDB refuses the setting ", name, " = ", value);
    }
  }
  Database database;
  char* message = nullptr;
  if (duckdb_open_ext(nullptr, database.database_.address(), config.get(), &message) !=
      DuckDBSuccess) {
    const Status error = sql_error(message);
    duckdb_free(message);
    return error;
  }
  if (duckdb_connect(database.raw(), database.connection_.address()) != DuckDBSuccess) {
    return unsupported("cannot connect to DuckDB");
  }
  // Recorded times are UTC, so an answer should not depend on the machine's zone.
  TR_TRY(database.execute("SET GLOBAL TimeZone = 'UTC'"));
  if (!options.trusted) {
    TR_TRY(
        database.execute("SET enable_external_access = false; SET allowed_configs = ['threads']; "
                         "SET lock_configuration = true"));
  }
  return database;
}

Status Database::execute(const std::string& sql) const { return fetch_text(sql).status(); }

Result<std::optional<std::string>> Database::fetch_text(const std::string& sql) const {
  QueryResult result;
  if (duckdb_query(connection(), sql.c_str(), result.address()) != DuckDBSuccess) {
    return sql_error(duckdb_result_error(result.address()));
  }
  if (duckdb_column_type(result.address(), 0) != DUCKDB_TYPE_VARCHAR) return std::nullopt;
  const DataChunk chunk(duckdb_fetch_chunk(result.get()));
  if (chunk.get() == nullptr) return std::nullopt;
  duckdb_vector vector = duckdb_data_chunk_get_vector(chunk.get(), 0);
  if (!duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), 0)) return std::nullopt;
  auto* text = static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector));
  return std::string(duckdb_string_t_data(text), duckdb_string_t_length(*text));
}

Result<std::string> Database::parse(const std::string& sql) const {
  TR_ASSIGN(std::optional<std::string> tree,
            fetch_text(concat("SELECT json_serialize_sql(", quote_text(sql), ")")));
  return std::move(tree).value_or("");
}

Status Database::copy_to_parquet(const std::string& select, const std::string& path) const {
  return execute(concat("COPY (", select, ") TO ", quote_text(path),
                        " (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)"));
}

Status Database::add(const TableFunction& function) const {
  const Handle<duckdb_table_function, duckdb_destroy_table_function> made(
      duckdb_create_table_function());
  duckdb_table_function_set_name(made.get(), function.name);
  duckdb_table_function_set_extra_info(made.get(), function.extra, nullptr);
  duckdb_table_function_set_bind(made.get(), function.bind);
  duckdb_table_function_set_init(made.get(), function.init);
  duckdb_table_function_set_function(made.get(), function.read);
  if (function.set_more != nullptr) function.set_more(made.get());
  if (duckdb_register_table_function(connection(), made.get()) == DuckDBSuccess) return {};
  return unsupported("DuckDB refuses the function ", function.name);
}

Status sql_error(const char* message) {
  std::string_view text = message ? message : "the query failed";
  for (const auto* appendix : {"\n\nLINE ", "\nLINE ", "\n\tCandidate functions:"}) {
    text = text.substr(0, text.find(appendix));
  }
  std::string line;
  for (const char c : text) {
    const bool blank = c == '\n' || c == '\t' || c == ' ';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : c;
  }
  if (line.ends_with(R"(syntax error at or near "/")")) {
    line += R"( (put a topic's name in double quotes: FROM "/imu"))";
  }
  return invalid_argument(line);
}

std::string quote_name(std::string_view name) { return enclose(name, '"'); }
std::string quote_text(std::string_view text) { return enclose(text, '\''); }

std::string escape_glob(std::string_view path) {
  // DuckDB splits a pattern at each backslash, even in brackets, so this names all other
  // characters.
  constexpr std::string_view backslash = "[!]-\x7f\x01-[]";
  std::string pattern;
  for (const char c : path) {
    if (c == '\\') {
      pattern += backslash;
    } else if (c == '*' || c == '?' || c == '[') {
      pattern += {'[', c, ']'};
    } else {
      pattern += c;
    }
  }
  return pattern;
}

}  // namespace tailrace::sql
