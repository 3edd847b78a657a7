#include "engine/export/tables.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>

#include "base/utf8.h"
#include "columns/unify.h"
#include "engine/export/layout.h"
#include "engine/export/state_file.h"
#include "engine/export/trino_script.h"
#include "sql/parquet.h"

namespace tailrace::engine::exporting {
namespace {

using arrow::Type;

/// By ColumnKey::Kind.
constexpr std::array<std::string_view, 6> kind_names = {"timestamps", "steps", "recording",
                                                        "label",      "field", "extra"};

/// Letters, digits and underscores: all that Hive takes in a table's name or a struct's member's.
std::string plain_name(std::string_view name) {
  std::string plain(name.empty() ? "_" : name);
  const auto is_special = [](char c) {
    return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9');
  };
  std::ranges::replace_if(plain, is_special, '_');
  return plain;
}

/// The topic's words in lower case, with an underscore between them.
std::string table_name(std::string_view topic) {
  constexpr size_t longest = 120;  // Leaves room for a suffix in Hive's 128.
  std::string name;
  for (const char c : ascii_lower(plain_name(topic.substr(0, longest)))) {
    if (c != '_' || !(name.empty() || name.ends_with('_'))) name += c;
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "topic" : name;
}

/// Hive takes no comma in a column's name, and no space at its ends; $ starts its own names.
std::string column_name(std::string_view name) {
  std::string accepted = valid_utf8(name.empty() ? "_" : name);
  const auto is_refused = [](unsigned char c) { return c == ',' || c < ' '; };
  std::ranges::replace_if(accepted, is_refused, '_');
  for (char* end : {&accepted.front(), &accepted.back()}) {
    if (*end == ' ') *end = '_';
  }
  if (accepted.front() == '$') accepted.front() = '_';
  return accepted;
}

ColumnType with_plain_members(const ColumnType& type) {
  if (type->id() == Type::LIST) return arrow::list(with_plain_members(type->field(0)->type()));
  if (type->id() != Type::STRUCT) return type;
  UniqueNames taken;
  Fields members;
  for (const auto& member : type->fields()) {
    members.push_back(
        arrow::field(taken.take(plain_name(member->name())), with_plain_members(member->type())));
  }
  return arrow::struct_(members);
}

/// Whether a file of the type `before` reads as `after`, which unify() made of it.
bool only_gains_members(const arrow::DataType& before, const arrow::DataType& after) {
  if (before.num_fields() == 0 || before.id() != after.id()) {
    return sql::stored_type(before, sql::TypeSyntax::trino) ==
           sql::stored_type(after, sql::TypeSyntax::trino);
  }
  for (int i = 0; i < before.num_fields(); ++i) {
    if (!only_gains_members(*before.field(i)->type(), *after.field(i)->type())) return false;
  }
  return true;
}

/// Of decoded columns, under the names that the state gives them.
const std::map<std::string_view, ColumnType>& scalar_types() {
  static const std::map<std::string_view, ColumnType> types = {
      {"null", arrow::null()},
      {"bool", arrow::boolean()},
      {"int8", arrow::int8()},
      {"uint8", arrow::uint8()},
      {"int16", arrow::int16()},
      {"uint16", arrow::uint16()},
      {"int32", arrow::int32()},
      {"uint32", arrow::uint32()},
      {"int64", arrow::int64()},
      {"uint64", arrow::uint64()},
      {"float", arrow::float32()},
      {"double", arrow::float64()},
      {"text", arrow::utf8()},
      {"bytes", arrow::binary()},
      {"timestamp", arrow::timestamp(arrow::TimeUnit::NANO)}};
  return types;
}

/// A list is an array of its item's type, and a struct an object of its members'.
void write_type(JsonWriter& json, const arrow::DataType& type) {
  if (type.id() == Type::LIST) {
    write_type(json.begin_array(), *type.field(0)->type());
    json.end_array();
  } else if (type.id() == Type::STRUCT) {
    json.begin_object();
    for (const auto& member : type.fields()) write_type(json.key(member->name()), *member->type());
    json.end_object();
  }
  for (const auto& [name, scalar] : scalar_types()) {
    if (scalar->id() == type.id()) json.value(name);
  }
}

ColumnType read_type(simdjson::dom::element json) {
  if (json.is_array()) return arrow::list(read_type(json.at(0)));
  if (!json.is_object()) return scalar_types().at(json.get_string());
  Fields members;
  for (const auto [name, type] : json.get_object())
    members.push_back(arrow::field(std::string(name), read_type(type)));
  return arrow::struct_(members);
}

std::string text_of(simdjson::dom::element json) { return std::string(json.get_string().value()); }

Table::Entry read_column(simdjson::dom::element json) {
  const auto* kind = std::ranges::find(kind_names, text_of(json["kind"]));
  if (kind == kind_names.end()) throw std::invalid_argument("a column is of no known kind");
  return {{static_cast<ColumnKey::Kind>(kind - kind_names.begin()), text_of(json["source"])},
          text_of(json["name"]),
          read_type(json["type"])};
}

void write_table(JsonWriter& json, const Table& table) {
  json.begin_object().member("name", table.name).member("was_altered", table.was_altered);
  json.key("columns").begin_array();
  for (const auto& [key, name, type] : table.columns) {
    json.begin_object().member("name", name).member("source", key.name);
    json.member("kind", kind_names[static_cast<size_t>(key.kind)]);
    write_type(json.key("type"), *type);
    json.end_object();
  }
  json.end_array().end_object();
}

/// The entry that has this key. Batches mostly list theirs alike, so the search starts at `hint`.
auto* find_entry(auto& entries, const ColumnKey& key, size_t hint) {
  if (hint < entries.size() && entries[hint].key == key) return &entries[hint];
  const auto found = std::ranges::find_if(entries, [&](const auto& at) { return at.key == key; });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

Table::Change Table::include(const std::vector<Batch>& batches) {
  const std::vector<Entry> before = columns;
  for (const Batch& batch : batches) {
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      const auto& [key, values] = batch.columns[i];
      if (Entry* known = find_entry(columns, key, i)) {
        known->type = columns::unify(known->type, values->type);
      } else {
        columns.push_back({key, {}, values->type});
      }
    }
  }
  Change change;
  UniqueNames taken;
  for (const std::string_view key : partition_keys) taken.take(key);
  bool differs = columns.size() != before.size();
  for (size_t i = 0; i < before.size(); ++i) {
    taken.take(before[i].name);
    differs |= !before[i].type->Equals(*columns[i].type);
    if (!only_gains_members(*before[i].type, *columns[i].type))
      change.retyped.push_back(arrow::field(columns[i].name, with_plain_members(columns[i].type)));
  }
  was_altered |= differs && !before.empty();
  const std::span<Entry> added = std::span(columns).subspan(before.size());
  std::ranges::stable_sort(added, {}, [](const Entry& entry) { return entry.key.kind; });
  for (Entry& entry : added) entry.name = taken.take(column_name(entry.key.name));
  change.added.assign(added.begin(), added.end());
  return change;
}

Fields Table::stored() const {
  Fields fields;
  for (const Entry& column : columns)
    fields.push_back(arrow::field(column.name, with_plain_members(column.type)));
  return fields;
}

Result<std::vector<Column>> Table::arrange(const Batch& batch) const {
  std::vector<Column> arranged(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const Batch::Entry* own = find_entry(batch.columns, columns[i].key, i);
    TR_ASSIGN(arranged[i], own ? columns::conform(own->values, columns[i].type)
                               : columns::nulls(columns[i].type, batch.length()));
  }
  return arranged;
}

Result<Tables> Tables::read(const Lake& lake) {
  Tables tables;
  TR_TRY(read_state(lake, std::string(tables_name), [&](simdjson::dom::element json) {
    tables.trino_location = text_of(json["trino_location"]);
    tables.trino_schema = text_of(json["trino_schema"]);
    for (const auto [topic, stored] : json["topics"].get_object()) {
      Table& table = tables.by_topic[std::string(topic)];
      table.name = text_of(stored["name"]);
      table.was_altered = stored["was_altered"];
      for (const simdjson::dom::element column : stored["columns"])
        table.columns.push_back(read_column(column));
    }
  }));
  return tables;
}

Status Tables::stage(Lake& lake) const {
  const auto fill = [this](JsonWriter& json) {
    json.member("trino_location", trino_location).member("trino_schema", trino_schema);
    json.key("topics").begin_object();
    for (const auto& [topic, table] : by_topic) write_table(json.key(topic), table);
    json.end_object();
  };
  TR_TRY(lake.stage_text(std::string(tables_name), write_state(fill)));
  TR_TRY(lake.stage_text(std::string(definitions_name), define_tables(*this, lake.root())));
  return lake.stage_text(std::string(partitions_name), find_partitions(*this));
}

Table& Tables::find_or_add(const std::string& topic) {
  if (const auto found = by_topic.find(topic); found != by_topic.end()) return found->second;
  UniqueNames taken;
  for (const auto& [other, table] : by_topic) taken.take(table.name);
  return by_topic[topic] = {taken.take(table_name(topic))};
}

}  // namespace tailrace::engine::exporting
