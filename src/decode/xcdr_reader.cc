#include "decode/xcdr_reader.h"

#include <arrow/type.h>

#include "decode/wide_text.h"

namespace tailrace::decode::xcdr {
namespace {

using Kind = Node::Kind;

/// The builders of a struct's or union's members.
struct Columns {
  Builder* operator[](size_t index) const {
    if (!top_level.empty()) return top_level[index];
    return parent ? &parent->member(index) : nullptr;
  }
  void add_null(size_t index) const {
    if (Builder* column = (*this)[index]) column->add_null();
  }

  Builder* parent = nullptr;
  std::span<Builder* const> top_level;
};

/// Reads values into builders. Where the builder is null, it only checks them.
class Reader {
 public:
  explicit Reader(Stream& in) : in_(in), walk_(in.walk()) {}

  bool read_aggregate(const Node& node, Extensibility form, Columns columns) {
    const bool has_size = in_.header().is_version_2 && form != Extensibility::fixed;
    const auto read_members = [&] {
      if (node.kind == Kind::choice) return read_choice(node, form, columns);
      if (form == Extensibility::by_id) return read_by_id(node, columns);
      return read_in_order(node, /*may_end_early=*/has_size && !in_.is_exact(), columns);
    };
    return has_size ? in_.delimited(/*is_extensible=*/true, read_members) : read_members();
  }

 private:
  bool read(const Node& node, Builder* out) {
    uint64_t bits = 0;
    switch (node.kind) {
      case Kind::primitive:
      case Kind::bitmask: return read_numbers(node.width, 1, out ? &out->values() : nullptr);
      case Kind::enumeration: return read_integer(node, bits, out);
      case Kind::long_double: return read_long_double(out);
      case Kind::string: return read_string(out);
      case Kind::wstring: return read_wide_string(out);
      case Kind::structure:
      case Kind::choice: {
        const bool is_marked = node.extensibility != Extensibility::unmarked;
        if (!read_aggregate(node, is_marked ? node.extensibility : in_.dialect().unmarked, {out})) {
          return false;
        }
        if (out) out->close_struct();
        return true;
      }
      default:
        if (in_.header().is_version_2 && is_delimited(node, in_.dialect().is_fast_cdr)) {
          return in_.delimited(/*is_extensible=*/false, [&] { return read_items(node, out); });
        }
        return read_items(node, out);
    }
  }

  bool read_numbers(uint32_t width, uint64_t count, Buffer* out) {
    Bytes values;
    if (!in_.take(width, count, values)) return false;
    if (!out) return true;
    out->append(values);
    if (in_.header().order == std::endian::big) {
      std::byte* const end = out->data() + out->size();
      for (std::byte* at = end - values.size(); at < end; at += width) std::reverse(at, at + width);
    }
    return true;
  }

  /// Reads what can be a union's discriminator.
  bool read_integer(const Node& node, uint64_t& bits, Builder* out) {
    const bool is_enum = node.kind == Kind::enumeration;
    const bool is_widened = is_enum && in_.dialect().widens_enums;
    if (!in_.take_number(is_widened ? 4 : node.width, bits)) return false;
    if (node.width < 4 && bits >> 8 * node.width != 0) {
      return walk_.fail("the value ", bits, " is beyond its enum's @bit_bound");
    }
    if (!out) return true;
    if (is_enum) {
      node.names->put(node.width == 4 ? sign_extend(bits, 4) : static_cast<int64_t>(bits), *out);
    } else {
      out->values().append(std::as_bytes(std::span(&bits, 1)).first(node.width));
    }
    return true;
  }

  /// Kept as bytes, since Fast CDR on x86-64 writes the processor's own format, not IEEE's.
  bool read_long_double(Builder* out) {
    Bytes bytes;
    if (!in_.take(8, 2, bytes)) return false;
    if (out) {
      out->values().append(bytes);
      out->close_bytes();
    }
    return true;
  }

  bool read_string(Builder* out) {
    uint64_t size = 0;
    Bytes text;
    if (!in_.take_number(4, size) || !in_.take(1, size, text)) return false;
    // Some writers give an empty string no terminator.
    if (size > 0 && text.back() != std::byte{0}) return walk_.fail("a string lacks its terminator");
    if (out) {
      out->put_text(to_text(text.first(size == 0 ? 0 : size - 1)));
      out->close_bytes();
    }
    return true;
  }

  bool read_wide_string(Builder* out) {
    Bytes units;
    uint64_t width = 0;
    if (!in_.take_wide_string(units, width)) return false;
    if (out) {
      put_wide_text(units, width, in_.header().order, out->values());
      out->close_bytes();
    }
    return true;
  }

  bool read_items(const Node& collection, Builder* out) {
    const Node& item = collection.members[0];
    uint64_t count = collection.count;
    if (collection.kind != Kind::array && !in_.take_number(4, count)) return false;
    if (collection.type->id() == arrow::Type::BINARY) {
      if (!read_numbers(1, count, out ? &out->values() : nullptr)) return false;
      if (out) out->close_bytes();
      return true;
    }
    if (!read_each(collection, item, count, out ? &out->items() : nullptr)) return false;
    if (out) out->close_list();
    return true;
  }

  bool read_each(const Node& collection, const Node& item, uint64_t count, Builder* out) {
    if (item.kind == Kind::primitive || item.kind == Kind::bitmask) {
      return read_numbers(item.width, count, out ? &out->values() : nullptr);
    }
    // A wrong count is the likelier fault, where each item is sure to have a byte.
    const bool may_be_empty = item.kind == Kind::structure || item.kind == Kind::array;
    if (!may_be_empty && count > in_.remaining()) return in_.overrun();
    if (!walk_.charge(static_cast<uint32_t>(count), item.cost)) return false;
    const bool is_dimension = collection.kind == Kind::array && item.kind == Kind::array;
    for (uint64_t i = 0; i < count; ++i) {
      if (!(is_dimension ? read_items(item, out) : read(item, out))) return false;
    }
    return true;
  }

  bool read_in_order(const Node& node, bool may_end_early, Columns columns) {
    for (size_t i = 0; i < node.members.size(); ++i) {
      const Node& member = node.members[i];
      if (may_end_early && in_.remaining() == 0) {
        columns.add_null(i);
      } else if (!(member.is_optional ? read_optional(member, columns[i])
                                      : read(member, columns[i]))) {
        return walk_.inside(member.name);
      }
    }
    return in_.skip(node.width);
  }

  bool read_optional(const Node& member, Builder* out) {
    const auto read_if = [&](bool is_present) {
      if (!is_present && out) out->add_null();
      return !is_present || read(member, out);
    };
    if (in_.header().is_version_2) {
      uint64_t flag = 0;
      if (!in_.take_number(1, flag)) return false;
      return flag <= 1 ? read_if(flag == 1) : walk_.fail("is marked neither present nor absent");
    }
    Parameter parameter;
    return in_.take_parameter(parameter) &&
           in_.inside(parameter, [&] { return read_if(parameter.size > 0); });
  }

  /// Calls `visit(parameter)` for each one in a list. It must read or skip the value.
  bool read_parameters(const auto& visit) {
    while (!in_.header().is_version_2 || !in_.is_at_end()) {
      Parameter parameter;
      if (!in_.take_parameter(parameter)) return false;
      if (parameter.ends_list) break;
      if (!visit(parameter)) return false;
    }
    return true;
  }

  bool skip_unknown(const Parameter& parameter) {
    if (!parameter.is_vital) return in_.skip(parameter.size);
    return walk_.fail("the schema lacks the member with id ", parameter.id,
                      ", which must be understood");
  }

  bool read_parameter(const Node& member, const Parameter& parameter, Builder* out) {
    return in_.inside(parameter, [&] { return read(member, out); }) || walk_.inside(member.name);
  }

  bool read_by_id(const Node& node, Columns columns) {
    const size_t first = seen_.size();
    seen_.resize(first + node.members.size());
    const bool sound = read_parameters([&](const Parameter& parameter) {
      const auto place = node.places.find(parameter.id);
      if (place == node.places.end()) return skip_unknown(parameter);
      const Node& member = node.members[place->second];
      if (member.is_optional && parameter.size == 0) return true;
      if (seen_[first + place->second])
        return walk_.fail("comes twice") || walk_.inside(member.name);
      seen_[first + place->second] = true;
      return read_parameter(member, parameter, columns[place->second]);
    });
    for (size_t i = 0; sound && i < node.members.size(); ++i) {
      if (!seen_[first + i]) columns.add_null(i);
    }
    seen_.resize(first);
    return sound;
  }

  /// `chosen` becomes the index of the member that follows, or 0 if none does.
  bool read_discriminator(const Node& node, Columns columns, size_t& chosen) {
    uint64_t label = 0;
    if (!read_integer(node.members[0], label, columns[0])) return false;
    const auto place = node.places.find(label);
    chosen = place == node.places.end() ? node.default_place.value_or(0) : place->second;
    return true;
  }

  /// The discriminator comes first, and tells which member follows whatever its id.
  bool read_choice_by_id(const Node& node, Columns columns, size_t& chosen) {
    size_t count = 0;
    const bool sound = read_parameters([&](const Parameter& parameter) {
      if (++count == 1) {
        return in_.inside(parameter, [&] { return read_discriminator(node, columns, chosen); });
      }
      if (count > 2 || chosen == 0) return skip_unknown(parameter);
      return read_parameter(node.members[chosen], parameter, columns[chosen]);
    });
    if (count == 1) chosen = 0;
    return sound && (count > 0 || walk_.fail("a union lacks its discriminator"));
  }

  bool read_choice(const Node& node, Extensibility form, Columns columns) {
    size_t chosen = 0;
    if (form == Extensibility::by_id) {
      if (!read_choice_by_id(node, columns, chosen)) return false;
    } else {
      if (!read_discriminator(node, columns, chosen)) return false;
      const Node& member = node.members[chosen];
      if (chosen > 0 && !read(member, columns[chosen])) return walk_.inside(member.name);
    }
    for (size_t i = 1; i < node.members.size(); ++i) {
      if (i != chosen) columns.add_null(i);
    }
    return true;
  }

  Stream& in_;
  Walk& walk_;
  /// For each struct that is being read by id, whether each of its members has come.
  std::vector<bool> seen_;
};

}  // namespace

bool read_message(const Node& root, Stream& in, std::span<Builder* const> columns) {
  if (!Reader(in).read_aggregate(root, in.header().extensibility, {.top_level = columns})) {
    return false;
  }
  return in.is_at_end() || in.walk().fail("the message is ", count_of(in.remaining(), "byte"),
                                          " longer than its schema says");
}

}  // namespace tailrace::decode::xcdr
