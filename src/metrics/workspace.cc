#include "metrics/workspace.h"

#include <bit>

#include "metrics/arrow_rows.h"
#include "metrics/spill_limit.h"
#include "sql/scan.h"
#include "sql/vectors.h"

namespace tailrace::metrics {
namespace {

using Inputs = Workspace::Inputs;

struct Cursor {
  size_t part = 0;
  size_t row = 0;
};

duckdb_type to_duckdb(Type type) {
  if (is_time(type)) return DUCKDB_TYPE_TIMESTAMP_NS;
  switch (type) {
    case Type::boolean: return DUCKDB_TYPE_BOOLEAN;
    case Type::integer: return DUCKDB_TYPE_BIGINT;
    case Type::real: return DUCKDB_TYPE_DOUBLE;
    default: return DUCKDB_TYPE_VARCHAR;
  }
}

void put(const Datum& datum, duckdb_vector vector, int64_t row) {
  std::visit(
      [&]<typename T>(const T& value) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          sql::set_null(vector, row);
        } else if constexpr (std::is_same_v<T, std::string>) {
          sql::set_bytes(vector, row, value);
        } else {
          static_cast<T*>(duckdb_vector_get_data(vector))[row] = value;
        }
      },
      datum);
}

void bind_rows(duckdb_bind_info info) {
  const Inputs& inputs = *static_cast<Inputs*>(duckdb_bind_get_extra_info(info));
  if (inputs.rows.empty()) {
    duckdb_bind_set_error(info, "there are no such rows here");
    return;
  }
  for (const Heading& heading : inputs.rows[0]->headings) {
    const sql::LogicalType type(duckdb_create_logical_type(to_duckdb(heading.type)));
    duckdb_bind_add_result_column(info, heading.name.c_str(), type.get());
  }
}

void init_rows(duckdb_init_info info) {
  duckdb_init_set_init_data(info, new Cursor,
                            [](void* cursor) { delete static_cast<Cursor*>(cursor); });
}

void read_rows(duckdb_function_info info, duckdb_data_chunk output) {
  const Inputs& inputs = *static_cast<Inputs*>(duckdb_function_get_extra_info(info));
  auto& [part, row] = *static_cast<Cursor*>(duckdb_function_get_init_data(info));
  int64_t count = 0;
  while (part < inputs.rows.size() && std::cmp_less(count, duckdb_vector_size())) {
    const std::vector<Row>& rows = inputs.rows[part]->rows;
    if (row == rows.size()) {
      ++part;
      row = 0;
      continue;
    }
    for (size_t i = 0; i < rows[row].size(); ++i)
      put(rows[row][i], duckdb_data_chunk_get_vector(output, i), count);
    ++row;
    ++count;
  }
  duckdb_data_chunk_set_size(output, count);
}

Status register_rows(const sql::Database& database, Inputs& inputs) {
  const std::string name(given_rows.substr(0, given_rows.find('(')));
  return database.add({name.c_str(), &inputs, bind_rows, init_rows, read_rows});
}

}  // namespace

struct Workspace::Session {
  Inputs inputs;
  sql::Catalog catalog;
  size_t memory_bytes = 0;
  sql::Database database;  ///< Last, so that it stops using the rest first.
};

Workspace::Workspace(TakeTurn take_turn) : take_turn_(std::move(take_turn)) {}
Workspace::~Workspace() = default;

Status Workspace::prepare(const sql::Options& options) {
  if (!session_) {
    auto session = std::make_unique<Session>();
    TR_ASSIGN(session->database, sql::Database::open({.trusted = true}));
    TR_TRY(session->database.execute("SET enable_external_access = false"));
    TR_TRY(sql::register_scan(session->database, session->catalog));
    TR_TRY(register_rows(session->database, session->inputs));
    session->catalog.find = [&inputs = session->inputs](const std::string& topic) {
      return inputs.topics ? inputs.topics(topic) : not_found("there are no topics here");
    };
    session_ = std::move(session);
  }
  // In steps, since it differs a little at each turn.
  const size_t allowed = options.memory_bytes.value_or(0);
  const size_t bytes = allowed - allowed % (std::bit_floor(allowed) / 8 + 1);
  if (bytes == session_->memory_bytes) return {};
  session_->memory_bytes = bytes;
  return session_->database.execute(
      concat("SET memory_limit = '", bytes, "B'; ", limit_spilling(bytes)));
}

Result<Rows> Workspace::run(const std::string& sql, const Inputs& inputs,
                            const std::stop_token& stop) {
  Rows rows;
  const auto work = [&](const sql::Options& options) -> Status {
    const std::scoped_lock lock(mutex_);
    TR_TRY(prepare(options));
    session_->inputs = inputs;
    Result<Rows> fetched = fetch_rows(session_->database, sql, options.stop);
    // A statement that was cut short holds its chunks, and may read on, until the next one starts.
    if (!fetched.ok()) std::ignore = session_->database.execute("SELECT 1");
    session_->inputs = {};
    Status failure = std::exchange(session_->catalog.failure, {});
    if (!failure.ok() && !fetched.ok()) return failure;
    TR_ASSIGN(rows, std::move(fetched));
    return {};
  };
  TR_TRY(take_turn_(stop, work));
  return rows;
}

}  // namespace tailrace::metrics
