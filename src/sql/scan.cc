#include "sql/scan.h"

#include <algorithm>
#include <atomic>

#include "sql/part_reader.h"
#include "sql/vectors.h"

namespace tailrace::sql {
namespace {

using TablePtr = std::shared_ptr<const Table>;

/// Shared by the threads of one scan, which each take the next part when they need one.
struct Scan {
  std::vector<const TableColumn*> columns;
  std::atomic<size_t> next_part = 0;
};

using ThreadState = std::optional<PartReader>;

template <typename T>
void destroy(void* object) {
  delete static_cast<T*>(object);
}

/// Keeps the error for the caller, and returns the text for DuckDB.
const char* fail(Catalog& catalog, const Status& error) {
  const std::scoped_lock lock(catalog.mutex);
  if (catalog.failure.ok()) catalog.failure = error;
  return catalog.failure.message().c_str();
}

void bind(duckdb_bind_info info) {
  auto& catalog = *static_cast<Catalog*>(duckdb_bind_get_extra_info(info));
  const Value argument(duckdb_bind_get_parameter(info, 0));
  const std::unique_ptr<char, decltype(&duckdb_free)> topic(
      duckdb_is_null_value(argument.get()) ? nullptr : duckdb_get_varchar(argument.get()),
      duckdb_free);
  const Result<TablePtr> table = catalog.find(topic ? topic.get() : "");
  if (!table.ok()) {
    duckdb_bind_set_error(info, fail(catalog, table.status()));
    return;
  }
  for (const TableColumn& column : (*table)->columns) {
    duckdb_bind_add_result_column(info, column.name.c_str(), to_duckdb(*column.type).get());
  }
  uint64_t rows = 0;
  for (const Table::Part& part : (*table)->parts) rows += part.chunk->info().row_count;
  duckdb_bind_set_cardinality(info, rows, /*is_exact=*/false);
  duckdb_bind_set_bind_data(info, new TablePtr(*table), destroy<TablePtr>);
}

void init_scan(duckdb_init_info info) {
  const Table& table = **static_cast<TablePtr*>(duckdb_init_get_bind_data(info));
  auto* scan = new Scan;
  duckdb_init_set_init_data(info, scan, destroy<Scan>);
  for (idx_t i = 0; i < duckdb_init_get_column_count(info); ++i) {
    // For count(*), DuckDB may ask for a column that does not exist, and then not look at it.
    const idx_t index = duckdb_init_get_column_index(info, i);
    if (index < table.columns.size()) scan->columns.push_back(&table.columns[index]);
  }
  duckdb_init_set_max_threads(info, std::max<idx_t>(table.parts.size(), 1));
  if (Progress* progress = static_cast<Catalog*>(duckdb_init_get_extra_info(info))->progress) {
    progress->total += table.parts.size();
  }
}

void init_thread(duckdb_init_info info) {
  duckdb_init_set_init_data(info, new ThreadState, destroy<ThreadState>);
}

void read_rows(duckdb_function_info info, duckdb_data_chunk output) {
  auto& catalog = *static_cast<Catalog*>(duckdb_function_get_extra_info(info));
  const Table& table = **static_cast<TablePtr*>(duckdb_function_get_bind_data(info));
  auto& scan = *static_cast<Scan*>(duckdb_function_get_init_data(info));
  auto& reader = *static_cast<ThreadState*>(duckdb_function_get_local_init_data(info));
  while (!reader || reader->done()) {
    reader.reset();  // So that the next part reuses this one's memory, still in the CPU's cache.
    const size_t part = scan.next_part++;
    if (part >= table.parts.size()) return;
    Result<PartReader> opened = PartReader::open(table, table.parts[part], scan.columns);
    if (!opened.ok()) {
      duckdb_function_set_error(info, fail(catalog, opened.status()));
      return;
    }
    reader = *std::move(opened);
    if (catalog.progress) ++catalog.progress->done;
  }
  reader->read(output);
}

void replace_table(duckdb_replacement_scan_info info, const char* name, void* /*data*/) {
  duckdb_replacement_scan_set_function_name(info, scan_function);
  duckdb_replacement_scan_add_parameter(info, Value(duckdb_create_varchar(name)).get());
}

}  // namespace

Status register_scan(const Database& database, Catalog& catalog) {
  const auto set_more = [](duckdb_table_function function) {
    duckdb_table_function_add_parameter(
        function, LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)).get());
    duckdb_table_function_supports_projection_pushdown(function, true);
    duckdb_table_function_set_local_init(function, init_thread);
  };
  TR_TRY(database.add({scan_function, &catalog, bind, init_scan, read_rows, set_more}));
  duckdb_add_replacement_scan(database.raw(), replace_table, nullptr, nullptr);
  return {};
}

}  // namespace tailrace::sql
