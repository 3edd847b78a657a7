#include "decode/xcdr_dialect.h"

namespace tailrace::decode::xcdr {
namespace {

using Kind = Node::Kind;

bool is_plain(const Node& node, bool is_fast_cdr) {
  if (node.kind == Kind::enumeration || node.kind == Kind::bitmask) return is_fast_cdr;
  return node.kind == Kind::primitive || node.kind == Kind::long_double;
}

/// Which of the points in Dialect matter to a type.
struct Doubts {
  void note_members(const Node& parent) {
    for (const Node& node : parent.members) {
      const bool is_aggregate = node.kind == Kind::structure || node.kind == Kind::choice;
      unmarked = unmarked || (is_aggregate && node.extensibility == Extensibility::unmarked);
      wide_string = wide_string || node.kind == Kind::wstring;
      narrow_enum = narrow_enum || (node.kind == Kind::enumeration && node.width < 4);
      writer_1 = writer_1 || node.is_optional || node.extensibility == Extensibility::by_id;
      writer_2 = writer_2 ||
                 (node.is_collection() && is_delimited(node, true) != is_delimited(node, false));
      note_members(node);
    }
  }

  bool unmarked = false;
  bool wide_string = false;
  bool narrow_enum = false;
  bool writer_1 = false;  ///< In version 1.
  bool writer_2 = false;
};

std::vector<Dialect> combine(const std::vector<Extensibility>& defaults, bool wide_string,
                             bool writer) {
  using enum Dialect::WideString;
  std::vector<Dialect> dialects;
  for (const Dialect::WideString spelling : {bytes, units, wide_units}) {
    for (const Extensibility unmarked : defaults) {
      dialects.push_back({unmarked, spelling, false});
      if (writer) dialects.push_back({unmarked, spelling, true});
    }
    if (!wide_string) break;
  }
  return dialects;
}

}  // namespace

std::optional<Encapsulation> Encapsulation::of(uint64_t kind) {
  using enum Extensibility;
  const std::endian order = kind % 2 == 0 ? std::endian::big : std::endian::little;
  // RTPS and XTypes number the kinds of version 2 differently.
  switch (kind - kind % 2) {
    case 0x00: return Encapsulation{false, fixed, order};
    case 0x02: return Encapsulation{false, by_id, order};
    case 0x06:
    case 0x10: return Encapsulation{true, fixed, order};
    case 0x08:
    case 0x14: return Encapsulation{true, appendable, order};
    case 0x0A:
    case 0x12: return Encapsulation{true, by_id, order};
    default: return std::nullopt;
  }
}

Dialects::Dialects(const Node& root) {
  using enum Extensibility;
  Doubts doubts;
  doubts.note_members(root);
  version_1_ = combine({fixed}, doubts.wide_string, doubts.writer_1);
  if (doubts.narrow_enum) {
    // The wide form comes first, since a value out of bounds gives it away when it is wrong.
    const std::vector<Dialect> narrow = version_1_;
    for (Dialect& dialect : version_1_) dialect.widens_enums = true;
    version_1_.insert(version_1_.end(), narrow.begin(), narrow.end());
  }
  const auto version_2 = [&](Extensibility likely, Extensibility other) {
    return combine(doubts.unmarked ? std::vector{likely, other} : std::vector{likely},
                   doubts.wide_string, doubts.writer_2);
  };
  plain_ = version_2(fixed, appendable);
  delimited_ = version_2(appendable, fixed);
}

bool is_delimited(const Node& collection, bool is_fast_cdr) {
  const Node* item = collection.members.data();
  if (collection.kind == Kind::map) {
    return !is_plain(item->members[1], is_fast_cdr) ||
           (!is_fast_cdr && !is_plain(item->members[0], is_fast_cdr));
  }
  // An array of arrays is one array of several dimensions.
  while (collection.kind == Kind::array && item->kind == Kind::array) item = item->members.data();
  return !is_plain(*item, is_fast_cdr);
}

}  // namespace tailrace::decode::xcdr
