// The generated verifier also checks documentation, anew for each table that points to it, which a
// hostile schema can make take minutes. Here each table costs a few steps, and tables are counted.

#include "decode/flatbuffer_verifier.h"

#include <algorithm>

namespace tailrace::decode::flatbuffer {
namespace {

using flatbuffers::Table;
using flatbuffers::voffset_t;
using reflection::Enum;
using reflection::EnumVal;
using reflection::Field;
using reflection::Object;
using reflection::Schema;

class SchemaVerifier {
 public:
  explicit SchemaVerifier(std::span<const uint8_t> bfbs) : verifier_(bfbs.data(), bfbs.size()) {}

  bool has_root() const { return verifier_.VerifyOffset(0) != 0; }

  bool check(const Schema* schema) {
    const Table* table = as_table(schema);
    return table->VerifyTableStart(verifier_) &&
           table->VerifyOffsetRequired(verifier_, Schema::VT_OBJECTS) &&
           table->VerifyOffsetRequired(verifier_, Schema::VT_ENUMS) &&
           table->VerifyOffset(verifier_, Schema::VT_ROOT_TABLE) && check_each(schema->objects()) &&
           check_each(schema->enums()) &&
           (schema->root_table() == nullptr || check(schema->root_table()));
  }

 private:
  /// The generated types are tables, but privately.
  static const Table* as_table(const void* generated) {
    return static_cast<const Table*>(generated);
  }

  /// Begins a table that has a name.
  template <typename T>
  bool open(const T* named) {
    const Table* table = as_table(named);
    return table->VerifyTableStart(verifier_) &&
           table->VerifyOffsetRequired(verifier_, T::VT_NAME) &&
           verifier_.VerifyString(named->name());
  }

  template <typename T>
  bool has_scalars(const void* owner, std::initializer_list<voffset_t> slots) {
    return std::ranges::all_of(slots, [&](voffset_t slot) {
      return as_table(owner)->VerifyField<T>(verifier_, slot, sizeof(T));
    });
  }

  bool has_offset(const void* owner, voffset_t slot) {
    return as_table(owner)->VerifyOffsetRequired(verifier_, slot);
  }

  template <typename T>
  bool check_each(const flatbuffers::Vector<flatbuffers::Offset<T>>* tables) {
    return verifier_.VerifyVector(tables) &&
           std::all_of(tables->begin(), tables->end(),
                       [&](const T* table) { return check(table); });
  }

  bool check(const Object* object) {
    return open(object) && has_scalars<uint8_t>(object, {Object::VT_IS_STRUCT}) &&
           has_scalars<int32_t>(object, {Object::VT_BYTESIZE}) &&
           has_offset(object, Object::VT_FIELDS) && check_each(object->fields()) &&
           verifier_.EndTable();
  }

  bool check(const Field* field) {
    return open(field) && has_scalars<uint16_t>(field, {Field::VT_ID, Field::VT_OFFSET}) &&
           has_scalars<uint8_t>(field,
                                {Field::VT_DEPRECATED, Field::VT_OPTIONAL, Field::VT_OFFSET64}) &&
           has_scalars<int64_t>(field, {Field::VT_DEFAULT_INTEGER, Field::VT_DEFAULT_REAL}) &&
           has_offset(field, Field::VT_TYPE) && verifier_.VerifyTable(field->type()) &&
           verifier_.EndTable();
  }

  bool check(const Enum* enumeration) {
    return open(enumeration) && has_offset(enumeration, Enum::VT_UNDERLYING_TYPE) &&
           verifier_.VerifyTable(enumeration->underlying_type()) &&
           has_offset(enumeration, Enum::VT_VALUES) && check_each(enumeration->values()) &&
           verifier_.EndTable();
  }

  bool check(const EnumVal* value) {
    return open(value) && has_scalars<int64_t>(value, {EnumVal::VT_VALUE}) &&
           as_table(value)->VerifyOffset(verifier_, EnumVal::VT_UNION_TYPE) &&
           verifier_.VerifyTable(value->union_type()) && verifier_.EndTable();
  }

  flatbuffers::Verifier verifier_;
};

}  // namespace

const Schema* verified_schema(std::span<const uint8_t> bfbs) {
  if (bfbs.size() < FLATBUFFERS_MIN_BUFFER_SIZE || bfbs.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !reflection::SchemaBufferHasIdentifier(bfbs.data())) {
    return nullptr;
  }
  SchemaVerifier verifier(bfbs);
  if (!verifier.has_root()) return nullptr;
  const Schema* schema = reflection::GetSchema(bfbs.data());
  return verifier.check(schema) ? schema : nullptr;
}

}  // namespace tailrace::decode::flatbuffer
