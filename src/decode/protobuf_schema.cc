// Names are resolved here rather than by a DescriptorPool, which refuses a whole set for faults
// that do not matter to decoding: files out of order or given twice, imports not listed, and so on.

#include "decode/protobuf_schema.h"

#include <arrow/type.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/utf8.h"
#include "decode/excerpt.h"
#include "decode/limits.h"
#include "decode/protobuf_descriptors.h"

namespace tailrace::decode::protobuf {
namespace {

using Kind = Node::Kind;

/// A message type or an enum.
struct Symbol {
  std::string_view full_name;
  const MessageDescriptor* message = nullptr;
  std::shared_ptr<const Enumeration> names;
};

/// The types of some files, by full name. Of two with one name, the earlier stays.
class Symbols {
 public:
  /// `files` must outlive this.
  void add(const std::vector<FileDescriptor>& files) {
    for (const FileDescriptor& file : files) {
      for (const auto& message : file.messages) add(file.package, message);
      for (const auto& enumeration : file.enums) add(file.package, enumeration);
    }
  }

  /// Looks in `scope`, then in each scope around it, unless `name` starts with a dot.
  const Symbol* find(std::string_view scope, std::string_view name) {
    if (name.size() > max_name_size) return nullptr;
    if (name.starts_with('.')) return find(name.substr(1));
    while (!scope.empty()) {
      if (const Symbol* symbol = find(concat(scope, '.', name))) return symbol;
      const size_t dot = scope.rfind('.');
      scope = scope.substr(0, dot == std::string_view::npos ? 0 : dot);
    }
    return find(name);
  }

 private:
  const Symbol* find(std::string_view full_name) {
    // Writers often leave out the well-known types.
    if (!symbols_.contains(full_name) && full_name.starts_with("google.protobuf.") &&
        !std::exchange(has_well_known_types_, true)) {
      add(well_known_files());
    }
    const auto symbol = symbols_.find(full_name);
    return symbol == symbols_.end() ? nullptr : &symbol->second;
  }

  Symbol* declare(std::string_view scope, std::string_view name) {
    if (scope.size() + name.size() >= max_name_size) return nullptr;
    const auto [entry, is_new] =
        symbols_.try_emplace(concat(scope, scope.empty() ? "" : ".", name));
    entry->second.full_name = entry->first;
    return is_new ? &entry->second : nullptr;
  }

  void add(std::string_view scope, const MessageDescriptor& message) {
    Symbol* symbol = declare(scope, message.name);
    if (!symbol) return;
    symbol->message = &message;
    for (const auto& nested : message.messages) add(symbol->full_name, nested);
    for (const auto& enumeration : message.enums) add(symbol->full_name, enumeration);
  }

  void add(std::string_view scope, const EnumDescriptor& enumeration) {
    Symbol* symbol = declare(scope, enumeration.name);
    if (!symbol) return;
    Enumeration names;
    for (const auto& [number, name] : enumeration.values) {
      if (name.size() <= max_name_size) names.add(number, valid_utf8(name));
    }
    symbol->names = std::make_shared<const Enumeration>(std::move(names));
  }

  std::map<std::string, Symbol, std::less<>> symbols_;
  bool has_well_known_types_ = false;
};

struct Encoding {
  Kind kind;
  wire::Type wire_type;
  ColumnType type;
};

/// Takes a message to be opaque, which it stays unless it can be expanded.
Encoding encoding_of(FieldType type) {
  using enum wire::Type;
  switch (type) {
    case FieldType::float64: return {Kind::bits64, fixed64, arrow::float64()};
    case FieldType::float32: return {Kind::bits32, fixed32, arrow::float32()};
    case FieldType::int32: return {Kind::bits32, varint, arrow::int32()};
    case FieldType::int64: return {Kind::bits64, varint, arrow::int64()};
    case FieldType::uint32: return {Kind::bits32, varint, arrow::uint32()};
    case FieldType::uint64: return {Kind::bits64, varint, arrow::uint64()};
    case FieldType::sint32: return {Kind::zigzag32, varint, arrow::int32()};
    case FieldType::sint64: return {Kind::zigzag64, varint, arrow::int64()};
    case FieldType::fixed32: return {Kind::bits32, fixed32, arrow::uint32()};
    case FieldType::fixed64: return {Kind::bits64, fixed64, arrow::uint64()};
    case FieldType::sfixed32: return {Kind::bits32, fixed32, arrow::int32()};
    case FieldType::sfixed64: return {Kind::bits64, fixed64, arrow::int64()};
    case FieldType::boolean: return {Kind::boolean, varint, arrow::boolean()};
    case FieldType::enumeration: return {Kind::enumeration, varint, arrow::utf8()};
    case FieldType::string: return {Kind::string, bytes, arrow::utf8()};
    case FieldType::bytes: return {Kind::bytes, bytes, arrow::binary()};
    case FieldType::group: return {Kind::opaque, group_start, arrow::binary()};
    default: return {Kind::opaque, bytes, arrow::binary()};
  }
}

/// How far to expand messages. Those beyond stay opaque.
struct Reach {
  int occurrences;  ///< Of one type, on a path from the top.
  int depth;
  size_t columns;  ///< With more than these, a shorter reach is tried.
};

/// Unrolling recursion is worth few columns, since each costs every row.
constexpr std::array<Reach, 9> reaches = {{{4, max_depth, 1024},
                                           {3, max_depth, 1024},
                                           {2, max_depth, 1024},
                                           {1, max_depth, max_columns},
                                           {1, 16, max_columns},
                                           {1, 8, max_columns},
                                           {1, 4, max_columns},
                                           {1, 2, max_columns},
                                           {1, 0, max_columns}}};

/// Expands a message type into a tree of nodes. Fails as `unsupported` only for too many columns.
class Expander {
 public:
  Expander(Symbols& symbols, Reach reach) : symbols_(symbols), reach_(reach) {}

  Status expand(const Symbol& symbol, int depth, Node& message) {
    enclosing_.push_back(&symbol);
    message.kind = Kind::message;
    message.item_cost = cell_cost;
    std::map<int, uint32_t> oneofs;
    Fields fields;
    for (const FieldDescriptor& field : symbol.message->fields) {
      Node& node = message.fields.emplace_back();
      TR_TRY(resolve(symbol, field, depth + 1, node));
      if (field.oneof && !node.is_repeated()) {
        node.oneof = oneofs.try_emplace(*field.oneof, node.id).first->second;
      }
      fields.push_back(arrow::field(node.name, node.type));
      message.item_cost += node.is_repeated() ? cell_cost : node.item_cost;
    }
    message.type = arrow::struct_(fields);
    message.end_id = next_id_;
    enclosing_.pop_back();
    return index_fields(symbol, message);
  }

 private:
  static Node::Absence absence_of(const Symbol& owner, const FieldDescriptor& field, Kind kind) {
    if (field.is_repeated) return Node::Absence::empty_list;
    if (owner.message->is_map_entry) return Node::Absence::zero;
    return kind == Kind::opaque || field.oneof || field.has_explicit_presence ? Node::Absence::null
                                                                              : Node::Absence::zero;
  }

  Status resolve(const Symbol& owner, const FieldDescriptor& field, int depth, Node& node) {
    const int lists = field.is_repeated ? 1 : 0;
    columns_ += 1 + lists;
    if (columns_ > reach_.columns) return unsupported("it has more than ", max_columns, " fields");
    if (field.number <= 0 || field.name.size() > max_name_size) {
      return damaged("the field ", excerpt(field.name), " has a bad name or number");
    }

    const Symbol* target =
        field.type_name.empty() ? nullptr : symbols_.find(owner.full_name, field.type_name);
    if (!field.type && !target) return damaged("it does not define ", excerpt(field.type_name));
    const MessageDescriptor* message = target ? target->message : nullptr;
    FieldType type = field.type.value_or(message ? FieldType::message : FieldType::enumeration);
    const bool is_of_map =
        owner.message->is_map_entry || (message != nullptr && message->is_map_entry);
    if (type == FieldType::message && field.is_delimited && !is_of_map) {
      type = FieldType::group;
    }

    Encoding encoding = encoding_of(type);
    node = {.name = valid_utf8(field.name),
            .number = static_cast<uint32_t>(field.number),
            .kind = encoding.kind,
            .wire_type = encoding.wire_type,
            .id = next_id_++,
            .end_id = next_id_,
            .type = std::move(encoding.type),
            .item_cost = cell_cost};
    node.absence = absence_of(owner, field, node.kind);
    if (target && node.kind == Kind::enumeration) {
      node.names = target->names;
      if (node.names) node.item_cost += node.names->longest_name();
    } else if (target && node.kind == Kind::opaque && can_expand(*target, depth + lists)) {
      TR_TRY(expand(*target, depth + lists, node));
    }
    if (lists > 0) node.type = arrow::list(node.type);
    return {};
  }

  /// Leaves room for the message's fields to be lists.
  bool can_expand(const Symbol& symbol, int depth) const {
    return symbol.message != nullptr && depth + 2 <= reach_.depth &&
           std::ranges::count(enclosing_, &symbol) < reach_.occurrences;
  }

  static Status index_fields(const Symbol& symbol, Node& message) {
    const auto number = [&](uint32_t index) { return message.fields[index].number; };
    message.by_number.resize(message.fields.size());
    std::iota(message.by_number.begin(), message.by_number.end(), 0);
    std::ranges::sort(message.by_number, {}, number);
    std::set<std::string_view> names;
    for (const Node& field : message.fields) names.insert(field.name);
    if (names.size() < message.fields.size() ||
        std::ranges::adjacent_find(message.by_number, {}, number) != message.by_number.end()) {
      return damaged("two fields of ", excerpt(symbol.full_name), " share a name or a number");
    }
    return {};
  }

  Symbols& symbols_;
  Reach reach_;
  std::vector<const Symbol*> enclosing_;
  uint32_t next_id_ = 1;
  size_t columns_ = 0;
};

}  // namespace

Result<Node> parse_schema(std::string_view name, std::string_view descriptor_set) {
  TR_ASSIGN(const std::vector<FileDescriptor> files, read_descriptors(descriptor_set));
  Symbols symbols;
  symbols.add(files);
  const Symbol* root = symbols.find("", name);
  if (!root || !root->message) return damaged("its descriptors define no message of that name");

  Status status;
  for (const Reach reach : reaches) {
    Node message;
    status = Expander(symbols, reach).expand(*root, 0, message);
    if (status.ok()) return message;
    if (status.code() != StatusCode::unsupported) break;
  }
  return status;
}

}  // namespace tailrace::decode::protobuf
