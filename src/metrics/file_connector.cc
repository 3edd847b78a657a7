#include "metrics/file_connector.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include <map>

#include "base/errors.h"
#include "base/sleep.h"
#include "base/time.h"
#include "metrics/arrow_rows.h"
#include "metrics/spill_limit.h"
#include "sql/database.h"

namespace tailrace::metrics {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view wildcards = "*?[";
/// Files' times advance in steps of up to 10 ms.
constexpr std::chrono::milliseconds clock_step{12};

class Stamps {
 public:
  /// May take in more files than DuckDB's glob would, but never fewer.
  void add_matches(const fs::path& pattern) {
    add(pattern);
    fs::path folder;
    int levels = 0;
    for (const fs::path& part : pattern) {
      if (levels > 0 || part.native().find_first_of(wildcards) != std::string::npos) {
        levels = part == "**" || levels == any_depth ? any_depth : levels + 1;
      } else {
        folder /= part;
      }
    }
    std::error_code error;
    if (levels > 0) {
      walk(folder, levels, pattern.filename());
    } else if (fs::is_directory(pattern, error)) {
      walk(pattern, any_depth, "*");
    }
  }

  void add(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) return;
    // Unlike the time of writing, the time of change cannot be set back.
    const Time changed = status.st_ctim.tv_sec * nanos_per_second + status.st_ctim.tv_nsec;
    newest_ = std::max(newest_, changed);
    files_[path] = concat(status.st_dev, ' ', status.st_ino, ' ', status.st_size, ' ', changed);
  }

  /// Returns once any further write would give another stamp.
  std::string finish(const std::stop_token& stop) const {
    const std::chrono::nanoseconds age(saturating_subtract(wall_clock(), newest_));
    if (age < clock_step && age > -clock_step) sleep_unless_stopped(clock_step, stop);
    std::string all;
    for (const auto& [path, stamp] : files_) append(all, path, '\0', stamp, '\0');
    return all;
  }

 private:
  /// Also ends a cycle of links.
  static constexpr int any_depth = 32;

  void walk(const fs::path& folder, int levels, const fs::path& name) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (std::error_code unknown; entry->is_directory(unknown)) {
        if (levels > 1) walk(entry->path(), levels - 1, name);
      } else if (::fnmatch(name.c_str(), entry->path().filename().c_str(), 0) == 0) {
        add(entry->path());
      }
    }
  }

  std::map<std::string, std::string> files_;
  Time newest_ = min_time;
};

}  // namespace

std::string FileConnector::table_sql(std::string_view table) const {
  if (format_ == Format::duckdb) return Connector::table_sql(table);
  const char* format = format_ == Format::parquet ? "parquet" : "csv";
  std::error_code unknown;
  const fs::file_status status = fs::status((path_ / table).lexically_normal(), unknown);
  // Only the table can be a glob, and as with a source, only if nothing has that very name.
  fs::path pattern = sql::escape_glob(path_.native());
  pattern /= fs::exists(status) ? sql::escape_glob(table) : std::string(table);
  pattern = pattern.lexically_normal();
  if (fs::is_directory(status)) pattern /= concat("**/*.", format);
  // A folder's name such as robot=007 is text, as a label is.
  return concat("read_", format, '(', sql::quote_text(pattern.native()),
                ", union_by_name = true, hive_types_autocast = false)");
}

Result<Rows> FileConnector::run(const Statement& statement, const std::stop_token& stop) {
  const std::string path = sql::quote_text(path_.native());
  const std::string setup = format_ == Format::duckdb
                                ? concat("ATTACH ", path, " AS tailrace_file (READ_ONLY); ",
                                         "USE tailrace_file; SET enable_external_access = false")
                                : concat("SET file_search_path = ", path);
  const std::string select =
      statement.as_exact_text ? concat("SELECT COLUMNS(*)::VARCHAR FROM (\n", statement.sql, "\n)")
                              : statement.sql;
  Rows rows;
  TR_TRY(take_turn_(stop, [&](const sql::Options& options) -> Status {
    TR_ASSIGN(const sql::Database database,
              sql::Database::open({.trusted = true, .memory_bytes = options.memory_bytes}));
    const std::string limits = limit_spilling(options.memory_bytes.value_or(0));
    if (const Status status = database.execute(concat(limits, "; ", setup)); !status.ok())
      return {StatusCode::io_error, status.message()};
    TR_ASSIGN(rows, fetch_rows(database, select, options.stop));
    return {};
  }));
  return rows;
}

Status FileConnector::check_unshadowed(const std::set<std::string>& tables) const {
  for (const fs::path table : tables) {
    std::error_code unknown;
    if (format_ != Format::duckdb && table.has_extension() && fs::is_regular_file(table, unknown) &&
        !fs::equivalent(table, path_ / table, unknown)) {
      return invalid_argument("the working folder's ", table.native(),
                              " would be read in place of ", (path_ / table).native(),
                              ": give the whole path, or run elsewhere");
    }
  }
  return {};
}

std::string FileConnector::stamp(const std::set<std::string>& tables,
                                 const std::stop_token& stop) const {
  Stamps stamps;
  if (format_ == Format::duckdb) {
    stamps.add(path_);
    stamps.add(path_.native() + ".wal");
    return stamps.finish(stop);
  }
  for (const std::string& table : tables) stamps.add_matches((path_ / table).lexically_normal());
  return stamps.finish(stop);
}

}  // namespace tailrace::metrics
