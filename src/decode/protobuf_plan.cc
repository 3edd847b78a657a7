#include <arrow/type.h>

#include <algorithm>
#include <utility>

#include "decode/batch.h"
#include "decode/encodings.h"
#include "decode/learning_pace.h"
#include "decode/protobuf_stencil.h"

namespace tailrace::decode::protobuf {
namespace {

using Kind = Node::Kind;

/// Of groups that are passed over. libprotobuf has the same limit.
constexpr int max_group_depth = 100;

void put_enum(const Node& node, int32_t number, Builder& out) {
  static const Enumeration unknown;
  (node.names ? *node.names : unknown).put(number, out);
}

/// Adds a row that is not a struct.
void put_value(const Node& node, const wire::Field& value, Builder& out) {
  const auto low_bits = static_cast<uint32_t>(value.integer);
  switch (node.kind) {
    case Kind::boolean: out.values().put(value.integer != 0); break;
    case Kind::bits32: out.values().put(low_bits); break;
    case Kind::bits64: out.values().put(value.integer); break;
    case Kind::zigzag32: out.values().put(static_cast<int32_t>(wire::unzigzag(low_bits))); break;
    case Kind::zigzag64: out.values().put(wire::unzigzag(value.integer)); break;
    case Kind::enumeration: put_enum(node, static_cast<int32_t>(low_bits), out); break;
    case Kind::string:
      out.put_text(to_text(value.bytes));
      out.close_bytes();
      break;
    default: out.values().append(value.bytes); out.close_bytes();
  }
}

/// Reads a message in two steps, since its fields may come in any order and any number of times.
/// scan() notes the last value of each singular field in a slot, and adds the items of repeated
/// ones to their open lists. flush() then turns the slots into one row. A sub-message that comes
/// twice is scanned twice before it is flushed, which merges the two just as protobuf asks.
class Reader {
 public:
  Reader(const Node& root, Batch& batch, size_t messages)
      : root_(root), walk_(batch.walk()), slots_(root.end_id), pace_(messages) {
    for (size_t i = 0; i < root.fields.size(); ++i) {
      const Node& field = root.fields[i];
      bind(field, batch.column(i));
      // An unwanted member of a oneof may unset a wanted one.
      is_needed_.push_back(batch.column(i) != nullptr || field.oneof != 0);
      if (is_needed_.back()) needed_.push_back(&field);
    }
  }

  bool read(Bytes payload) {
    for (const Stencil& stencil : stencils_) {
      if (stencil.fits(payload)) return read_needed(stencil, payload);
    }
    wire::Reader in(payload);
    if (!scan(root_, in)) {
      forget(root_);
      return false;
    }
    for (const Node& field : root_.fields) flush(field);
    if (needed_.size() < root_.fields.size() && pace_.should_learn(payload.size())) learn(payload);
    return true;
  }

 private:
  /// What is known of one node in the message that is being read.
  struct Slot {
    Builder* column = nullptr;  ///< Null for a field that is not wanted.
    Builder* values = nullptr;  ///< The column, or the items of a repeated field.
    bool present = false;
    wire::Field last;
    const Node* chosen = nullptr;  ///< In a oneof's first member: the one that was last set.
  };

  bool read_needed(const Stencil& stencil, Bytes payload) {
    pace_.note_fit();
    for (const auto& [node_id, type, value] : stencil.places()) {
      Slot& slot = slots_[node_id];
      slot.present = true;
      Bytes bytes = payload.subspan(value.offset, value.size);
      switch (type) {
        case wire::Type::fixed64: slot.last.integer = load<uint64_t>(bytes.data()); break;
        case wire::Type::fixed32: slot.last.integer = load<uint32_t>(bytes.data()); break;
        case wire::Type::varint: wire::take_varint(bytes, slot.last.integer); break;
        default: slot.last.bytes = bytes;
      }
    }
    for (const auto& [offset, size] : stencil.to_scan()) {
      wire::Reader in(payload.subspan(offset, size));
      scan(root_, in);  // It cannot fail, since it did not for the stencil's own message.
    }
    for (const Node* field : needed_) flush(*field);
    return true;
  }

  void learn(Bytes payload) {
    constexpr size_t most_stencils = 8;
    std::optional<Stencil> stencil = Stencil::cut(root_, payload, is_needed_);
    if (!stencil) return;
    if (stencils_.size() == most_stencils) stencils_.pop_back();
    stencils_.insert(stencils_.begin(), *std::move(stencil));
  }

  void bind(const Node& node, Builder* column) {
    if (!column) return;
    Slot& slot = slots_[node.id];
    slot.column = column;
    slot.values = node.is_repeated() ? &column->items() : column;
    for (size_t i = 0; i < node.fields.size(); ++i) bind(node.fields[i], &slot.values->member(i));
  }

  /// Reads to the end of `in`, or of the group numbered `group`.
  bool scan(const Node& message, wire::Reader& in, uint32_t group = 0) {
    wire::Field value;
    while (in.next(value)) {
      if (value.type == wire::Type::group_end) return value.number == group || malformed();
      if (const Node* field = find_field(message, value.number)) {
        if (!scan_field(*field, value, in)) return walk_.inside(field->name);
      } else if (value.type == wire::Type::group_start && !take_group(in, value)) {
        return false;
      }
    }
    return (in.ok() && group == 0) || malformed();
  }

  bool scan_field(const Node& field, wire::Field& value, wire::Reader& in) {
    if (value.type != field.wire_type) {
      const bool packed = field.is_repeated() && value.type == wire::Type::bytes &&
                          field.wire_type != wire::Type::group_start;
      if (packed) return scan_packed(field, value.bytes);
      return walk_.fail("has wire type ", static_cast<int>(value.type), " where its schema has ",
                        static_cast<int>(field.wire_type));
    }
    if (field.oneof != 0 && !choose(field)) return false;
    if (field.is_repeated() && !walk_.charge(1, field.item_cost)) return false;

    Slot& slot = slots_[field.id];
    slot.present = true;
    const bool is_group = value.type == wire::Type::group_start;
    if (field.kind == Kind::message) {
      wire::Reader nested(value.bytes);
      if (!(is_group ? scan(field, in, field.number) : scan(field, nested))) return false;
      if (field.is_repeated()) flush_message(field);
      return true;
    }
    if (is_group && !take_group(in, value)) return false;
    if (!slot.values) return true;
    if (field.is_repeated()) {
      put_value(field, value, *slot.values);
    } else if (field.kind == Kind::opaque) {
      // Two encoded messages, end to end, are their merger.
      slot.values->values().append(value.bytes);
    } else {
      slot.last = value;
    }
    return true;
  }

  bool scan_packed(const Node& field, Bytes packed) {
    Builder* items = slots_[field.id].values;
    if (field.wire_type != wire::Type::varint) {
      if (packed.size() % (field.wire_type == wire::Type::fixed32 ? 4 : 8) != 0) return malformed();
      if (items) items->values().append(packed);
      return true;
    }
    wire::Field value;
    while (!packed.empty()) {
      if (!wire::take_varint(packed, value.integer)) return malformed();
      if (!walk_.charge(1, field.item_cost)) return false;
      if (items) put_value(field, value, *items);
    }
    return true;
  }

  /// Passes the group that `start` opens, and gives `start` the bytes inside it.
  bool take_group(wire::Reader& in, wire::Field& start, int depth = 1) {
    if (depth > max_group_depth)
      return walk_.fail("groups nest more than ", max_group_depth, " deep");
    const Bytes first = in.rest();
    wire::Field value;
    for (size_t size = 0; in.next(value); size = first.size() - in.rest().size()) {
      if (value.type == wire::Type::group_end) {
        start.bytes = first.first(size);
        return value.number == start.number || malformed();
      }
      if (value.type == wire::Type::group_start && !take_group(in, value, depth + 1)) return false;
    }
    return malformed();
  }

  /// Setting a member of a oneof unsets the one before.
  bool choose(const Node& member) {
    const Node* former = std::exchange(slots_[member.oneof].chosen, &member);
    if (!former || former == &member || !slots_[former->id].present) return true;
    forget(*former);
    if (Builder* column = slots_[former->id].column) column->truncate(column->length());
    return walk_.charge(former->end_id - former->id, cell_cost);
  }

  void forget(const Node& node) {
    for (uint32_t id = node.id; id < node.end_id; ++id) slots_[id].present = false;
  }

  void flush(const Node& field) {
    Slot& slot = slots_[field.id];
    const bool present = std::exchange(slot.present, false);
    if (field.is_repeated()) {
      if (slot.column) slot.column->close_list();
    } else if (!present && field.absence == Node::Absence::null) {
      if (slot.column) slot.column->add_null();
    } else if (field.kind == Kind::message) {
      flush_message(field);
    } else if (slot.column) {
      static constexpr wire::Field zero;
      put_value(field, present ? slot.last : zero, *slot.column);
    }
  }

  void flush_message(const Node& message) {
    for (const Node& field : message.fields) flush(field);
    if (Builder* values = slots_[message.id].values) values->close_struct();
  }

  bool malformed() { return walk_.fail("the bytes are cut short, or are not protobuf"); }

  const Node& root_;
  Walk& walk_;
  std::vector<Slot> slots_;  ///< By node id.
  // The top-level fields that have to be scanned even in a message that fits a stencil.
  std::vector<bool> is_needed_;
  std::vector<const Node*> needed_;
  std::vector<Stencil> stencils_;  ///< The newest first.
  LearningPace pace_;
};

class ProtobufPlan final : public Plan {
 public:
  explicit ProtobufPlan(Node root) : root_(std::move(root)) {}

  const Fields& fields() const override { return root_.type->fields(); }

  Result<Decoded> decode(std::span<const Bytes> payloads,
                         std::span<const int> wanted) const override {
    TR_ASSIGN(Batch batch, Batch::open(fields(), payloads, wanted));
    Reader reader(root_, batch, payloads.size());
    return batch.run(root_.item_cost, [&](Bytes payload) { return reader.read(payload); });
  }

 private:
  Node root_;
};

}  // namespace
}  // namespace tailrace::decode::protobuf

namespace tailrace::decode {

PlanResult compile_protobuf(std::string_view name, std::string_view descriptor_set) {
  TR_ASSIGN(protobuf::Node root, protobuf::parse_schema(name, descriptor_set));
  return std::make_shared<const protobuf::ProtobufPlan>(std::move(root));
}

}  // namespace tailrace::decode
