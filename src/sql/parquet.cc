#include "sql/parquet.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>

#include "base/errors.h"
#include "sql/database.h"
#include "sql/vectors.h"

namespace tailrace::sql {
namespace {

using arrow::Type;

constexpr const char* feed_function = "tailrace_feed";

/// The rows that the table function gives.
struct Feed {
  Fields fields;
  std::span<const ParquetWriter::Batch> batches;
  int64_t next_row = 0;
};

void bind_feed(duckdb_bind_info info) {
  for (const auto& field : static_cast<Feed*>(duckdb_bind_get_extra_info(info))->fields) {
    duckdb_bind_add_result_column(info, field->name().c_str(), to_duckdb(*field->type()).get());
  }
}

void read_feed(duckdb_function_info info, duckdb_data_chunk output) {
  Feed& feed = *static_cast<Feed*>(duckdb_function_get_extra_info(info));
  while (!feed.batches.empty() && feed.next_row == feed.batches[0][0]->length) {
    feed.batches = feed.batches.subspan(1);
    feed.next_row = 0;
  }
  if (feed.batches.empty()) return;
  const ParquetWriter::Batch& batch = feed.batches[0];
  const int64_t count =
      std::min(batch[0]->length - feed.next_row, static_cast<int64_t>(duckdb_vector_size()));
  for (size_t i = 0; i < batch.size(); ++i) {
    copy_rows(*batch[i], feed.next_row, count, duckdb_data_chunk_get_vector(output, i));
  }
  duckdb_data_chunk_set_size(output, count);
  feed.next_row += count;
}

Status register_feed(const Database& database, Feed& feed) {
  return database.add({feed_function, &feed, bind_feed, [](duckdb_init_info) {}, read_feed});
}

const char* stored_scalar(Type::type id) {
  switch (id) {
    case Type::BOOL: return "boolean";
    case Type::INT8: return "tinyint";
    case Type::UINT8:
    case Type::INT16: return "smallint";
    case Type::UINT32:
    case Type::INT64: return "bigint";
    case Type::UINT64: return "decimal(20, 0)";
    case Type::FLOAT: return "real";
    case Type::DOUBLE: return "double";
    case Type::TIMESTAMP: return "timestamp(9)";
    case Type::BINARY: return "varbinary";
    case Type::STRING:
    case Type::STRUCT: return "varchar";
    default: return "integer";
  }
}

/// Joins what `spell` makes of each field's quoted name and its type.
std::string spell_each(const Fields& fields, const auto& spell) {
  std::vector<std::string> parts;
  for (const auto& field : fields)
    parts.push_back(spell(quote_name(field->name()), *field->type()));
  return join(parts, ", ");
}

std::string casts(const Fields& fields) {
  return spell_each(fields, [](const std::string& name, const arrow::DataType& type) {
    return concat("CAST(", name, " AS ", stored_type(type, TypeSyntax::duckdb), ") AS ", name);
  });
}

}  // namespace

std::string stored_type(const arrow::DataType& type, TypeSyntax syntax) {
  if (type.id() == Type::LIST) {
    const std::string item = stored_type(*type.field(0)->type(), syntax);
    return syntax == TypeSyntax::trino ? concat("array(", item, ")") : item + "[]";
  }
  if (type.num_fields() == 0) return stored_scalar(type.id());
  const auto member = [syntax](const std::string& name, const arrow::DataType& member_type) {
    return concat(name, " ", stored_type(member_type, syntax));
  };
  return concat("row(", spell_each(type.fields(), member), ")");
}

struct ParquetWriter::State {
  Feed feed;
  Database database;
};

Status ParquetWriter::open() {
  if (state_) return {};
  auto state = std::make_shared<State>();
  TR_ASSIGN(state->database, Database::open({.trusted = true}));
  // Each thread would buffer a row group of its own, and a file is read only once.
  TR_TRY(state->database.execute("SET threads = 1; SET enable_external_file_cache = false"));
  TR_TRY(register_feed(state->database, state->feed));
  state_ = std::move(state);
  return {};
}

Status ParquetWriter::write(const Fields& fields, std::span<const Batch> batches,
                            const std::string& path) {
  TR_TRY(open());
  state_->feed = {fields, batches};
  return state_->database.copy_to_parquet(
      concat("SELECT ", casts(fields), " FROM ", feed_function, "()"), path);
}

Status ParquetWriter::convert(const std::string& from, const Fields& fields,
                              const std::string& path) {
  TR_TRY(open());
  const auto as_null = [](const std::string& name, const auto&) { return "NULL AS " + name; };
  return state_->database.copy_to_parquet(
      concat("SELECT * REPLACE (", casts(fields), ") FROM (FROM read_parquet(",
             quote_text(escape_glob(from)),
             ", hive_partitioning = false) UNION ALL BY NAME SELECT ", spell_each(fields, as_null),
             " WHERE false)"),
      path);
}

}  // namespace tailrace::sql
