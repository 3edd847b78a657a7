#include "sql/vectors.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "sql/table.h"

namespace tailrace::sql {
namespace {

using arrow::Type;

duckdb_type scalar_type(Type::type id) {
  switch (id) {
    case Type::BOOL: return DUCKDB_TYPE_BOOLEAN;
    case Type::INT8: return DUCKDB_TYPE_TINYINT;
    case Type::INT16: return DUCKDB_TYPE_SMALLINT;
    case Type::INT64: return DUCKDB_TYPE_BIGINT;
    case Type::UINT8: return DUCKDB_TYPE_UTINYINT;
    case Type::UINT16: return DUCKDB_TYPE_USMALLINT;
    case Type::UINT32: return DUCKDB_TYPE_UINTEGER;
    case Type::UINT64: return DUCKDB_TYPE_UBIGINT;
    case Type::FLOAT: return DUCKDB_TYPE_FLOAT;
    case Type::DOUBLE: return DUCKDB_TYPE_DOUBLE;
    case Type::TIMESTAMP: return DUCKDB_TYPE_TIMESTAMP_NS;
    case Type::BINARY: return DUCKDB_TYPE_BLOB;
    case Type::STRING:
    case Type::STRUCT: return DUCKDB_TYPE_VARCHAR;
    default: return DUCKDB_TYPE_INTEGER;
  }
}

LogicalType struct_type(const Fields& fields) {
  UniqueNames taken;
  std::vector<std::string> names;
  std::vector<LogicalType> types;
  for (const auto& field : fields) {
    names.push_back(column_name(field->name(), taken));
    types.push_back(to_duckdb(*field->type()));
  }
  std::vector<const char*> raw_names(fields.size());
  std::vector<duckdb_logical_type> raw_types(fields.size());
  std::ranges::transform(names, raw_names.begin(), &std::string::c_str);
  std::ranges::transform(types, raw_types.begin(), &LogicalType::get);
  return LogicalType(duckdb_create_struct_type(raw_types.data(), raw_names.data(), fields.size()));
}

struct Copy {
  const arrow::ArrayData& column;
  int64_t first;
  int64_t count;
  duckdb_vector vector;
  /// The validity of the struct that the column is a member of. DuckDB reads a member without
  /// looking at its struct, so the struct's nulls must be the member's too.
  uint64_t* parent_validity = nullptr;

  void run() const {
    copy_validity();
    switch (column.type->id()) {
      case Type::NA: return;
      case Type::BOOL: copy_booleans(); return;
      case Type::STRING:
      case Type::BINARY: copy_bytes(); return;
      case Type::LIST: copy_lists(); return;
      case Type::STRUCT: copy_structs(); return;
      default: copy_numbers();
    }
  }

  void copy_validity() const {
    if (parent_validity == nullptr && column.type->id() != Type::NA && !column.MayHaveNulls())
      return;
    for (int64_t row = 0; row < count; ++row) {
      if (column.IsNull(first + row) || !duckdb_validity_row_is_valid(parent_validity, row)) {
        set_null(vector, row);
      }
    }
  }

  void copy_numbers() const {
    const int64_t width = column.type->byte_width();
    std::memcpy(duckdb_vector_get_data(vector),
                column.buffers[1]->data() + (column.offset + first) * width, count * width);
  }

  void copy_booleans() const {
    auto* out = static_cast<bool*>(duckdb_vector_get_data(vector));
    for (int64_t row = 0; row < count; ++row) {
      out[row] = arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + first + row);
    }
  }

  void copy_bytes() const {
    const int32_t* offsets = column.GetValues<int32_t>(1) + first;
    const char* bytes = column.GetValues<char>(2, 0);
    for (int64_t row = 0; row < count; ++row) {
      set_bytes(vector, row, {bytes + offsets[row], bytes + offsets[row + 1]});
    }
  }

  void copy_lists() const {
    const int32_t* offsets = column.GetValues<int32_t>(1) + first;
    auto* entries = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector));
    for (int64_t row = 0; row < count; ++row) {
      entries[row] = {static_cast<uint64_t>(offsets[row] - offsets[0]),
                      static_cast<uint64_t>(offsets[row + 1] - offsets[row])};
    }
    const int64_t items = offsets[count] - offsets[0];
    duckdb_list_vector_reserve(vector, items);
    duckdb_list_vector_set_size(vector, items);
    copy_rows(*column.child_data[0], offsets[0], items, duckdb_list_vector_get_child(vector));
  }

  void copy_structs() const {
    if (column.child_data.empty()) {
      for (int64_t row = 0; row < count; ++row) set_bytes(vector, row, "{}");
    }
    for (size_t i = 0; i < column.child_data.size(); ++i) {
      Copy{*column.child_data[i], column.offset + first, count,
           duckdb_struct_vector_get_child(vector, i), duckdb_vector_get_validity(vector)}
          .run();
    }
  }
};

}  // namespace

LogicalType to_duckdb(const arrow::DataType& type) {
  if (type.id() == Type::LIST) {
    return LogicalType(duckdb_create_list_type(to_duckdb(*type.field(0)->type()).get()));
  }
  if (type.num_fields() > 0) return struct_type(type.fields());
  return LogicalType(duckdb_create_logical_type(scalar_type(type.id())));
}

void copy_rows(const arrow::ArrayData& column, int64_t first, int64_t count, duckdb_vector vector) {
  if (count > 0) Copy{column, first, count, vector}.run();
}

void set_null(duckdb_vector vector, int64_t row) {
  duckdb_vector_ensure_validity_writable(vector);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
}

void set_bytes(duckdb_vector vector, int64_t row, std::string_view bytes) {
  duckdb_vector_assign_string_element_len(vector, row, bytes.empty() ? "" : bytes.data(),
                                          bytes.size());
}

}  // namespace tailrace::sql
