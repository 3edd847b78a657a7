#include "columns/unify.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <string_view>
#include <unordered_map>

namespace tailrace::columns {
namespace {

bool is_number(const ColumnType& type) {
  return arrow::is_integer(type->id()) || arrow::is_floating(type->id());
}

/// Takes numbers of two different types.
ColumnType unify_numbers(const ColumnType& a, const ColumnType& b) {
  // Float holds every int8 and every uint16, but not the int32 that those two unify to. Were it
  // kept for small integers, the result would depend on the order of the calls.
  if (arrow::is_floating(a->id()) || arrow::is_floating(b->id())) return arrow::float64();

  const bool a_is_signed = arrow::is_signed_integer(a->id());
  if (a_is_signed == arrow::is_signed_integer(b->id())) {
    return a->bit_width() > b->bit_width() ? a : b;
  }
  const ColumnType& with_sign = a_is_signed ? a : b;
  const int unsigned_bits = (a_is_signed ? b : a)->bit_width();
  if (with_sign->bit_width() > unsigned_bits) return with_sign;
  switch (unsigned_bits) {
    case 8: return arrow::int16();
    case 16: return arrow::int32();
    case 32: return arrow::int64();
    default: return arrow::float64();
  }
}

ColumnType unify_lists(const ColumnType& a, const ColumnType& b) {
  const ColumnType item = unify(a->field(0)->type(), b->field(0)->type());
  if (item == a->field(0)->type()) return a;
  return item == b->field(0)->type() ? b : arrow::list(item);
}

ColumnType unify_structs(const ColumnType& a, const ColumnType& b) {
  const Fields fields = unite(a->fields(), b->fields());
  if (fields == a->fields()) return a;
  const ColumnType united = arrow::struct_(fields);
  return united->Equals(*b) ? b : united;
}

}  // namespace

ColumnType unify(const ColumnType& a, const ColumnType& b) {
  if (a == b || b->id() == arrow::Type::NA) return a;
  if (a->id() == arrow::Type::NA) return b;
  if (a->id() != b->id()) return is_number(a) && is_number(b) ? unify_numbers(a, b) : arrow::utf8();
  if (a->id() == arrow::Type::LIST) return unify_lists(a, b);
  if (a->id() == arrow::Type::STRUCT) return unify_structs(a, b);
  return a;
}

Fields unite(const Fields& a, const Fields& b) {
  if (a == b) return a;
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < a.size(); ++i) places.emplace(a[i]->name(), i);

  Fields fields = a;
  for (const auto& field : b) {
    const auto place = places.find(field->name());
    if (place == places.end()) {
      fields.push_back(field);
      continue;
    }
    auto& known = fields[place->second];
    const ColumnType type = unify(known->type(), field->type());
    if (type != known->type()) known = known->WithType(type);
  }
  return fields;
}

}  // namespace tailrace::columns
