#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tailrace::source::ros {

/// A row of a result. Its views are valid until the next row.
class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t integer(int column) const;
  Bytes bytes(int column) const;
  /// Empty if the result has no such column.
  std::string text(std::string_view column) const;

 private:
  sqlite3_stmt* statement_;
};

/// Reads an SQLite database without ever standing in its writer's way. Thread-safe.
///
/// A reader's lock would make the commits of `ros2 bag record` fail, so none is taken, and a query
/// may see half a commit. A write-ahead log has no such trouble, and SQLite reads that as usual.
class SqliteFile {
 public:
  SqliteFile(std::string path, std::shared_ptr<const InputFile> file);
  SqliteFile(const SqliteFile&) = delete;
  SqliteFile& operator=(const SqliteFile&) = delete;
  ~SqliteFile();

  /// Calls `visit` with each row, until that returns false. `damaged` if the content is at fault.
  Status select(const std::string& sql, const std::function<bool(const SqlRow&)>& visit) const;

  /// Changes with each commit that is not to a write-ahead log.
  struct Version {
    uint32_t commits = 0;
    uint64_t size = 0;
    bool is_whole = false;  ///< Whether it is as long as its header says.

    bool operator==(const Version&) const = default;
  };
  Result<Version> version() const;

  /// Empty if it has none.
  std::string write_ahead_log() const;

 private:
  struct FileSystem;

  const std::string path_;
  const std::shared_ptr<const InputFile> file_;
  const std::unique_ptr<FileSystem> file_system_;
};

}  // namespace tailrace::source::ros
