#include "sql/query.h"

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "base/stop.h"
#include "base/utf8.h"
#include "sql/interrupter.h"
#include "sql/session.h"
#include "sql/untrusted.h"

namespace tailrace::sql {
namespace {

using ArrowOptions = Handle<duckdb_arrow_options, duckdb_destroy_arrow_options>;

Status to_status(duckdb_error_data raw) {
  const Handle<duckdb_error_data, duckdb_destroy_error_data> error(raw);
  return raw && duckdb_error_data_has_error(raw) ? sql_error(duckdb_error_data_message(raw))
                                                 : Status();
}

Result<std::shared_ptr<arrow::Schema>> schema_of(QueryResult& result, const ArrowOptions& options) {
  const idx_t count = duckdb_column_count(result.address());
  UniqueNames taken;
  std::vector<std::string> names(count);
  std::vector<const char*> raw_names(count);
  std::vector<LogicalType> types(count);
  std::vector<duckdb_logical_type> raw_types(count);
  for (idx_t i = 0; i < count; ++i) {
    names[i] = taken.take(duckdb_column_name(result.address(), i));
    types[i] = LogicalType(duckdb_column_logical_type(result.address(), i));
    raw_names[i] = names[i].c_str();
    raw_types[i] = types[i].get();
  }
  ArrowSchema exported{};
  TR_TRY(to_status(
      duckdb_to_arrow_schema(options.get(), raw_types.data(), raw_names.data(), count, &exported)));
  auto schema = arrow::ImportSchema(&exported);
  if (!schema.ok()) return unsupported("cannot show the result: ", schema.status().message());
  return *std::move(schema);
}

Status stream(QueryResult& result, ResultSink& sink) {
  const ArrowOptions options(duckdb_result_get_arrow_options(result.address()));
  TR_ASSIGN(const auto schema, schema_of(result, options));
  TR_TRY(sink.begin(schema->fields()));
  while (!sink.has_enough()) {
    const DataChunk chunk(duckdb_fetch_chunk(result.get()));
    if (chunk.get() == nullptr) break;
    ArrowArray exported{};
    TR_TRY(to_status(duckdb_data_chunk_to_arrow(options.get(), chunk.get(), &exported)));
    const auto batch = arrow::ImportRecordBatch(&exported, schema);
    if (!batch.ok()) return unsupported("cannot show the result: ", batch.status().message());
    TR_TRY(sink.write((*batch)->column_data(), (*batch)->num_rows()));
  }
  if (const char* error = duckdb_result_error(result.address())) return sql_error(error);
  return {};
}

/// When a worker fails between two fetches, DuckDB reports only that the stream was interrupted.
/// This runs the statement again with no workers, and gives the error that it then meets.
Status find_lost_error(const Database& database, const Statement& statement) {
  TR_TRY(database.execute("SET threads = 1"));
  QueryResult result;
  if (duckdb_execute_prepared_streaming(statement.get(), result.address()) == DuckDBSuccess) {
    while (DataChunk(duckdb_fetch_chunk(result.get())).get() != nullptr) {
    }
  }
  Status error = sql_error(duckdb_result_error(result.address()));
  std::ignore = database.execute("RESET threads");  // A metrics view's database stays open.
  return error;
}

Status with_session(const store::StoreSet& stores, const std::string& sql, const Options& options,
                    const std::function<Status(const Session&)>& run) {
  if (!is_utf8_without_null(sql)) return invalid_argument("the query is not valid UTF-8 text");
  TR_ASSIGN(Database database, Database::open(options));
  Session session(stores, std::move(database), options.progress, options.stop);
  const Interrupter interrupter(session.database(), options.stop);
  const Result<std::string> tree = session.database().parse(sql);
  Status status;
  if (!options.trusted) status = tree.ok() ? check_untrusted(*tree) : tree.status();
  if (status.ok()) status = session.admit(sql, tree.ok() ? *tree : std::string());
  if (status.ok()) status = run(session);
  if (status.ok()) return status;
  return options.stop.stop_requested() ? interrupted() : session.explain(status);
}

}  // namespace

Status run_statements(const Database& database, const std::string& sql, const Options& options,
                      ResultSink& sink) {
  Handle<duckdb_extracted_statements, duckdb_destroy_extracted> statements;
  const idx_t count =
      duckdb_extract_statements(database.connection(), sql.c_str(), statements.address());
  if (count == 0) {
    const char* error = duckdb_extract_statements_error(statements.get());
    return error ? sql_error(error) : invalid_argument("the query is empty");
  }
  for (idx_t i = 0;; ++i) {
    Statement statement;
    if (duckdb_prepare_extracted_statement(database.connection(), statements.get(), i,
                                           statement.address()) != DuckDBSuccess) {
      return sql_error(duckdb_prepare_error(statement.get()));
    }
    const bool is_select =
        duckdb_prepared_statement_type(statement.get()) == DUCKDB_STATEMENT_TYPE_SELECT;
    if (!options.trusted && !is_select) return invalid_argument("only SELECT is allowed here");
    // An interrupt reaches only a statement that is running.
    TR_TRY(check_running(options.stop));
    const bool is_last = i + 1 == count;
    QueryResult result;
    const auto execute = is_last ? duckdb_execute_prepared_streaming : duckdb_execute_prepared;
    if (execute(statement.get(), result.address()) != DuckDBSuccess) {
      return sql_error(duckdb_result_error(result.address()));
    }
    if (!is_last) continue;
    Status streamed = stream(result, sink);
    const bool is_cause_lost =
        duckdb_result_error_type(result.address()) == DUCKDB_ERROR_INTERRUPT &&
        !options.stop.stop_requested();
    return is_cause_lost && is_select ? find_lost_error(database, statement) : streamed;
  }
}

Status query(const store::StoreSet& stores, const std::string& sql, const Options& options,
             ResultSink& sink) {
  return with_session(stores, sql, options, [&](const Session& session) {
    TR_TRY(run_statements(session.database(), sql, options, sink));
    if (const auto spans = session.collected(); !spans.empty()) sink.note_collected(spans);
    return sink.end();
  });
}

Status query_to_parquet(const store::StoreSet& stores, const std::string& sql,
                        const Options& options, const std::string& path) {
  return with_session(stores, sql, options, [&](const Session& session) {
    return session.database().copy_to_parquet(concat("FROM query(", quote_text(sql), ")"), path);
  });
}

}  // namespace tailrace::sql
