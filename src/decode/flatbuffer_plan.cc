// The library's verifier trusts its schema, and lets shared offsets multiply a message's size. So
// payloads are walked here, with each read checked and each item and byte paid for.

#include <arrow/type.h>

#include "decode/batch.h"
#include "decode/encodings.h"
#include "decode/flatbuffer_schema.h"
#include "decode/numbers.h"

namespace tailrace::decode::flatbuffer {
namespace {

using Kind = Node::Kind;

/// Reads one message into builders. Where the builder is null, it only checks. Each `at` is a
/// position in the message.
class Reader {
 public:
  Reader(Bytes message, Walk& walk) : message_(message), walk_(walk) {}

  /// `at` holds the offset to the table. `column(i)` is the builder of member `i`.
  bool read_table(const Node& node, uint64_t at, const auto& column) {
    Table table;
    if (!open_table(at, table)) return false;
    for (size_t i = 0; i < node.members.size(); ++i) {
      const Node& field = node.members[i];
      if (!read_field(field, table, column(i))) return walk_.inside(field.name);
    }
    return true;
  }

 private:
  struct Table {
    uint64_t start = 0;
    Bytes vtable;

    /// The position of a field, or 0 if the table lacks it.
    uint64_t find(uint64_t slot) const {
      if (slot + 2 > vtable.size()) return 0;
      const auto offset = load<uint16_t>(&vtable[slot]);
      return offset == 0 ? 0 : start + offset;
    }
  };

  /// The items of a vector or array.
  struct Run {
    uint64_t start = 0;
    uint64_t count = 0;
  };

  bool holds(uint64_t at, uint64_t count, uint64_t width = 1) {
    const uint64_t size = message_.size();
    return (at <= size && count <= size && count * width <= size - at) ||
           walk_.fail("runs past the end of the message");
  }

  bool number_at(uint64_t at, uint32_t width, uint64_t& number) {
    if (!holds(at, width)) return false;
    number = load_unsigned(message_.subspan(at, width));
    return true;
  }

  /// Moves `at` to where the offset there points.
  bool follow(uint64_t& at, uint32_t width) {
    uint64_t offset = 0;
    if (!number_at(at, width, offset) || !holds(at, offset)) return false;
    at += offset;
    return offset >= width || walk_.fail("an offset points to itself");
  }

  bool open_table(uint64_t at, Table& table) {
    uint64_t distance = 0;
    uint64_t size = 0;
    if (!follow(at, 4) || !number_at(at, 4, distance)) return false;
    const uint64_t vtable = at - sign_extend(distance, 4);
    if (!number_at(vtable, 2, size) || !holds(vtable, size)) return false;
    table = {at, message_.subspan(vtable, size)};
    return (size >= 4 && size % 2 == 0) || walk_.fail("a table has no valid vtable");
  }

  bool open_run(const Node& node, uint64_t at, uint32_t item_width, Run& run) {
    run = {at, node.count};
    if (node.kind != Kind::array) {
      if (!follow(at, node.width) || !number_at(at, node.length_width, run.count)) return false;
      run.start = at + node.length_width;
    }
    return holds(run.start, run.count, item_width);
  }

  bool charge(const Run& run, uint64_t cost_of_each) {
    return walk_.charge(static_cast<uint32_t>(std::min<uint64_t>(run.count, UINT32_MAX)),
                        cost_of_each);
  }

  bool read_field(const Node& field, const Table& table, Builder* out) {
    const uint64_t at = table.find(field.place);
    if (at == 0) {
      if (out) put_absent(field, *out);
      return true;
    }
    const bool has_choices = field.kind == Kind::vector && field.members[0].kind == Kind::choice;
    if (field.kind != Kind::choice && !has_choices) return read(field, at, out);

    // A union's tag is the field before it.
    const uint64_t tag_at = table.find(uint64_t{field.place} - std::min(field.place, 2U));
    if (has_choices) return read_choices(field, at, tag_at, out);
    uint64_t tag = 0;
    if (tag_at != 0 && !number_at(tag_at, field.tag_width, tag)) return false;
    return read_choice(field, at, tag, out);
  }

  static void put_absent(const Node& field, Builder& out) {
    if (field.absence == Node::Absence::fallback) {
      put_scalar(field, field.fallback, out);
    } else if (field.absence == Node::Absence::null) {
      out.add_null();
    } else if (field.type->id() == arrow::Type::LIST) {
      out.close_list();
    } else {
      out.close_bytes();
    }
  }

  static void put_scalar(const Node& node, uint64_t bits, Builder& out) {
    if (node.is_signed) bits = sign_extend(bits, node.width);
    if (node.kind == Kind::scalar) {
      out.values().append(std::as_bytes(std::span(&bits, 1)).first(node.column_width));
    } else if (node.is_signed) {
      node.names->put(static_cast<int64_t>(bits), out);
    } else {
      node.names->put(bits, out);
    }
  }

  bool read(const Node& node, uint64_t at, Builder* out) {
    const auto column = [&](size_t i) { return out ? &out->member(i) : nullptr; };
    uint64_t bits = 0;
    switch (node.kind) {
      case Kind::scalar:
      case Kind::enumeration:
        if (!number_at(at, node.width, bits)) return false;
        if (out) put_scalar(node, bits, *out);
        return true;
      case Kind::string: return read_string(node, at, out);
      case Kind::vector:
      case Kind::array: return read_list(node, at, out);
      case Kind::structure: return read_struct(node, at, out);
      case Kind::table:
        if (!read_table(node, at, column)) return false;
        if (out) out->close_struct();
        return true;
      case Kind::choice: return walk_.fail("a union is outside a table");
      default: return walk_.fail("a recursive type nests deeper than its columns");
    }
  }

  bool read_struct(const Node& node, uint64_t at, Builder* out) {
    for (size_t i = 0; i < node.members.size(); ++i) {
      const Node& field = node.members[i];
      if (!read(field, at + field.place, out ? &out->member(i) : nullptr)) {
        return walk_.inside(field.name);
      }
    }
    if (out) out->close_struct();
    return true;
  }

  bool read_string(const Node& node, uint64_t at, Builder* out) {
    Run run;
    uint64_t terminator = 0;
    if (!open_run(node, at, 1, run) || !charge(run, 1)) return false;
    if (!number_at(run.start + run.count, 1, terminator)) return false;
    if (terminator != 0) return walk_.fail("a string lacks its terminator");
    if (out) {
      out->put_text(to_text(message_.subspan(run.start, run.count)));
      out->close_bytes();
    }
    return true;
  }

  bool read_list(const Node& node, uint64_t at, Builder* out) {
    const Node& item = node.members[0];
    const bool is_plain = item.kind == Kind::scalar;
    Run run;
    if (!open_run(node, at, item.width, run)) return false;
    if (!charge(run, is_plain ? item.width : item.cost)) return false;
    if (!is_plain) {
      for (uint64_t i = 0; i < run.count; ++i) {
        if (!read(item, run.start + i * item.width, out ? &out->items() : nullptr)) return false;
      }
    }
    if (!out) return true;
    const Bytes bytes = message_.subspan(run.start, run.count * item.width);
    if (node.type->id() == arrow::Type::BINARY) {
      out->values().append(bytes);
      out->close_bytes();
    } else {
      if (is_plain) out->items().values().append(bytes);
      out->close_list();
    }
    return true;
  }

  /// A tag that is newer than the schema leaves every member null.
  bool read_choice(const Node& node, uint64_t at, uint64_t tag, Builder* out) {
    if (tag == 0) {
      if (out) out->add_null();
      return true;
    }
    for (size_t i = 0; i < node.members.size(); ++i) {
      const Node& member = node.members[i];
      Builder* column = out ? &out->member(i) : nullptr;
      if (member.tag == tag) {
        // Here even a struct is behind an offset.
        const bool found = member.kind != Kind::structure || follow(at, 4);
        if (!found || !read(member, at, column)) return walk_.inside(member.name);
      } else if (column) {
        column->add_null();
      }
    }
    if (out) out->close_struct();
    return true;
  }

  bool read_choices(const Node& node, uint64_t at, uint64_t tags_at, Builder* out) {
    const Node& item = node.members[0];
    Run values;
    Run tags;
    if (!open_run(node, at, item.width, values) || !charge(values, item.cost)) return false;
    if (tags_at != 0 && !open_run(node, tags_at, item.tag_width, tags)) return false;
    if (tags.count != values.count) return walk_.fail("has not as many types as values");
    for (uint64_t i = 0; i < values.count; ++i) {
      const uint64_t tag =
          load_unsigned(message_.subspan(tags.start + i * item.tag_width, item.tag_width));
      if (!read_choice(item, values.start + i * item.width, tag, out ? &out->items() : nullptr)) {
        return false;
      }
    }
    if (out) out->close_list();
    return true;
  }

  Bytes message_;
  Walk& walk_;
};

class FlatbufferPlan final : public Plan {
 public:
  explicit FlatbufferPlan(Node root) : root_(std::move(root)) {}

  const Fields& fields() const override { return root_.type->fields(); }

  Result<Decoded> decode(std::span<const Bytes> payloads,
                         std::span<const int> wanted) const override {
    TR_ASSIGN(Batch batch, Batch::open(fields(), payloads, wanted));
    const auto column = [&](size_t i) { return batch.column(i); };
    return batch.run(root_.cost, [&](Bytes payload) {
      return Reader(payload, batch.walk()).read_table(root_, 0, column);
    });
  }

 private:
  Node root_;
};

}  // namespace
}  // namespace tailrace::decode::flatbuffer

namespace tailrace::decode {

PlanResult compile_flatbuffer(std::string_view name, std::string_view bfbs) {
  TR_ASSIGN(flatbuffer::Node root, flatbuffer::parse_schema(name, bfbs));
  return std::make_shared<const flatbuffer::FlatbufferPlan>(std::move(root));
}

}  // namespace tailrace::decode
