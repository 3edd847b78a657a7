#include "engine/export/trino_script.h"

#include <arrow/type.h>

#include "base/text.h"
#include "engine/export/layout.h"
#include "sql/parquet.h"

namespace tailrace::engine::exporting {
namespace {

std::string define_table(const Table& table, const std::string& schema,
                         const std::string& location) {
  const std::string name = concat(enclose(schema, '"'), ".", enclose(table.name, '"'));
  std::string sql = "\n";
  // Hive cannot alter a column's type. Dropping an external table leaves its files.
  if (table.was_altered) append(sql, "DROP TABLE IF EXISTS ", name, ";\n");
  append(sql, "CREATE TABLE IF NOT EXISTS ", name, " (\n");
  for (const auto& column : table.stored()) {
    append(sql, "  ", enclose(column->name(), '"'), " ",
           sql::stored_type(*column->type(), sql::TypeSyntax::trino), ",\n");
  }
  append(sql, "  \"robot\" varchar,\n  \"day\" date\n) WITH (\n  format = 'PARQUET',\n",
         "  partitioned_by = ARRAY['robot', 'day'],\n",
         "  external_location = ", enclose(location, '\''), "\n);\n");
  return sql;
}

std::string sync_table(const Table& table, const std::string& schema) {
  return concat("CALL system.sync_partition_metadata(", enclose(schema, '\''), ", ",
                enclose(table.name, '\''), ", 'FULL');\n");
}

}  // namespace

std::string define_tables(const Tables& tables, const std::string& folder) {
  std::string root = tables.trino_location.empty() ? "file://" + folder : tables.trino_location;
  if (!root.ends_with('/')) root += '/';
  std::string sql = concat(
      "-- Written by tailrace export, for a Hive catalog with "
      "hive.timestamp-precision=NANOSECONDS.\n"
      "-- Run it again whenever it changes.\n"
      "CREATE SCHEMA IF NOT EXISTS ",
      enclose(tables.trino_schema, '"'), ";\n");
  for (const auto& [topic, table] : tables.by_topic) {
    append(sql, define_table(table, tables.trino_schema, root + topic_folder(topic)),
           sync_table(table, tables.trino_schema));
  }
  return sql;
}

std::string find_partitions(const Tables& tables) {
  std::string sql =
      "-- Written by tailrace export. Run it so that Trino sees new robots and days.\n";
  for (const auto& [topic, table] : tables.by_topic) sql += sync_table(table, tables.trino_schema);
  return sql;
}

}  // namespace tailrace::engine::exporting
