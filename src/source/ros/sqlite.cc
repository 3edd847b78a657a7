#include "source/ros/sqlite.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/errors.h"
#include "base/random_id.h"
#include "base/utf8.h"

namespace tailrace::source::ros {
namespace {

using Header = std::array<std::byte, 100>;

uint32_t big_endian(const Header& header, size_t offset, size_t size) {
  uint32_t value = 0;
  for (const std::byte byte : Bytes(header).subspan(offset, size)) {
    value = value << 8 | std::to_integer<uint32_t>(byte);
  }
  return value;
}

uint64_t page_size(const Header& header) {
  const uint32_t size = big_endian(header, 16, 2);
  return size <= 1 ? 65536 : size;
}

/// Zeros stand for what the file lacks.
Result<Header> read_header(const InputFile& file) {
  Header header{};
  TR_TRY(file.read_at(0, header).status());
  return header;
}

struct OpenFile {
  sqlite3_file base;
  const InputFile* input;
};

const InputFile& input_of(sqlite3_file* file) { return *reinterpret_cast<OpenFile*>(file)->input; }

int read_bytes(sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
  const std::span out(static_cast<std::byte*>(into), size);
  const Result<size_t> count = input_of(file).read_at(offset, out);
  if (!count.ok()) return SQLITE_IOERR_READ;
  std::ranges::fill(out.subspan(*count), std::byte{});
  return *count < out.size() ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

/// SQLite would fill up a page that is cut short with zeros, and take those for data.
int size_of_whole_pages(sqlite3_file* file, sqlite3_int64* out) {
  const Result<Header> header = read_header(input_of(file));
  const Result<uint64_t> size = input_of(file).size();
  if (!header.ok() || !size.ok()) return SQLITE_IOERR_FSTAT;
  *out = static_cast<sqlite3_int64>(*size - *size % page_size(*header));
  return SQLITE_OK;
}

constexpr sqlite3_io_methods input_methods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_bytes,
    .xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_READONLY; },
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_READONLY; },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize = size_of_whole_pages,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock =
        [](sqlite3_file*, int* is_locked) {
          *is_locked = 0;
          return SQLITE_OK;
        },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 512; },
    // So it looks for no journal. Each query has a connection of its own, and so no stale page.
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
};

int open_input_file(sqlite3_vfs* system, const char* /*name*/, sqlite3_file* file, int flags,
                    int* granted) {
  file->pMethods = nullptr;
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
  *reinterpret_cast<OpenFile*>(file) = {{&input_methods},
                                        static_cast<const InputFile*>(system->pAppData)};
  if (granted != nullptr) *granted = SQLITE_OPEN_READONLY;
  return SQLITE_OK;
}

std::string to_uri(const std::string& path) {
  std::string uri = "file:";
  for (const char c : path) append(uri, "%", to_hex(static_cast<unsigned char>(c)).substr(14));
  return uri;
}

Status error_of(sqlite3* connection) {
  const int code = sqlite3_errcode(connection);
  const bool is_damage = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
                         code == SQLITE_TOOBIG;
  if (code == SQLITE_TOOBIG) {
    return damaged("a value is above the limit of ",
                   sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, -1), " bytes");
  }
  return {is_damage ? StatusCode::damaged : StatusCode::io_error,
          concat("SQLite: ", printable(sqlite3_errmsg(connection)))};
}

}  // namespace

/// Shows SQLite the InputFile, which may have no name.
struct SqliteFile::FileSystem {
  std::string name = concat("tailrace-", random_id());
  sqlite3_vfs methods = *sqlite3_vfs_find(nullptr);
};

int64_t SqlRow::integer(int column) const { return sqlite3_column_int64(statement_, column); }

Bytes SqlRow::bytes(int column) const {
  const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column));
  return {data,
          data == nullptr ? 0 : static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

std::string SqlRow::text(std::string_view column) const {
  for (int i = 0; i < sqlite3_column_count(statement_); ++i) {
    if (sqlite3_column_name(statement_, i) == column) return valid_utf8(to_text(bytes(i)));
  }
  return {};
}

SqliteFile::SqliteFile(std::string path, std::shared_ptr<const InputFile> file)
    : path_(std::move(path)), file_(std::move(file)), file_system_(std::make_unique<FileSystem>()) {
  sqlite3_vfs& methods = file_system_->methods;
  methods.zName = file_system_->name.c_str();
  methods.szOsFile = sizeof(OpenFile);
  methods.pAppData = const_cast<InputFile*>(file_.get());
  methods.xOpen = open_input_file;
  sqlite3_vfs_register(&methods, /*makeDflt=*/0);
}

SqliteFile::~SqliteFile() { sqlite3_vfs_unregister(&file_system_->methods); }

std::string SqliteFile::write_ahead_log() const {
  const Result<Header> header = read_header(*file_);
  if (!header.ok() || big_endian(*header, 19, 1) != 2) return {};
  std::error_code missing;
  const std::string log = std::filesystem::canonical(path_, missing).string() + "-wal";
  return !missing && std::filesystem::exists(log, missing) ? log : "";
}

Result<SqliteFile::Version> SqliteFile::version() const {
  TR_ASSIGN(const Header header, read_header(*file_));
  TR_ASSIGN(const uint64_t size, file_->size());
  const uint64_t declared = big_endian(header, 28, 4) * page_size(header);
  return Version{big_endian(header, 24, 4), size, size == declared || !write_ahead_log().empty()};
}

Status SqliteFile::select(const std::string& sql,
                          const std::function<bool(const SqlRow&)>& visit) const {
  constexpr int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
  sqlite3* opened = nullptr;
  int code = 0;
  if (const std::string log = write_ahead_log(); log.empty()) {
    code = sqlite3_open_v2("/bag", &opened, flags, file_system_->name.c_str());
  } else {
    // Writing to the log's index would wake whoever follows the folder, ourselves included.
    std::error_code missing;
    const bool has_index = std::filesystem::exists(log.substr(0, log.size() - 3) + "shm", missing);
    const std::string uri = to_uri(path_) + (has_index ? "?readonly_shm=1" : "");
    code = sqlite3_open_v2(uri.c_str(), &opened, flags, nullptr);
  }
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection(opened, sqlite3_close);
  if (code != SQLITE_OK) return error_of(opened);
  sqlite3_busy_timeout(opened, 2000);
  // With this, a file that is shorter than it says is read as far as it goes.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_exec(opened, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr);

  sqlite3_stmt* prepared = nullptr;
  code = sqlite3_prepare_v2(opened, sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (code != SQLITE_OK) return error_of(opened);
  while ((code = sqlite3_step(prepared)) == SQLITE_ROW) {
    if (!visit(SqlRow(prepared))) return {};
  }
  return code == SQLITE_DONE ? Status() : error_of(opened);
}

}  // namespace tailrace::source::ros
