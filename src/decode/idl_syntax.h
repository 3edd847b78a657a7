#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decode/idl_tokens.h"
#include "decode/xcdr_type.h"

/// IDL as it is written. A ros2idl schema uses types before it defines them, so names and
/// expressions stay as they are until all has been read.
namespace tailrace::decode::idl {

/// The annotations that affect how a value is encoded. An expression is empty if it is not given.
struct Annotations {
  xcdr::Extensibility extensibility = xcdr::Extensibility::unmarked;
  bool is_optional = false;
  bool is_serialized = true;
  bool hashes_ids = false;                    ///< @autoid(HASH)
  std::optional<std::string_view> hashed_as;  ///< @hashid. Empty for the member's own name.
  Tokens id;
  Tokens value;
  Tokens bit_bound;
};

/// Bounds are left out, since they do not affect how a value is encoded.
struct TypeSpec {
  enum class Kind { named, sequence, map };

  Kind kind = Kind::named;
  std::string name;  ///< Such as "unsigned long" or "a::B".
  std::vector<TypeSpec> arguments;
};

/// A member, a case of a union, a bit field, or what a typedef stands for.
struct Declaration {
  std::string_view name;
  std::shared_ptr<const TypeSpec> type;
  std::vector<Tokens> dimensions;  ///< Of a bit field, its number of bits.
  Annotations annotations;
  std::vector<Tokens> labels;  ///< Empty ones stand for `default`.
};

/// The value of `expression`, or 0 if that is empty, plus `offset`.
struct Constant {
  std::string_view name;
  Tokens expression;
  int64_t offset = 0;
};

struct Definition {
  enum class Kind { structure, choice, enumeration, bitmask, bitset, alias, constant };

  Kind kind = Kind::structure;
  Annotations annotations;
  std::string base;                  ///< The struct or bitset that it extends, if any.
  std::vector<Declaration> members;  ///< A union's first is its discriminator.
  std::vector<Constant> constants;   ///< An enum's values, or a constant's one.
};

/// By full name, such as "a::b::C".
using Definitions = std::map<std::string, Definition, std::less<>>;

/// Adds the definitions in `tokens`, which must outlive them. Of two with one name, the earlier
/// stays.
Status parse_definitions(Tokens tokens, Definitions& definitions);

/// Takes a name such as "a::B" or "::C".
Result<std::string> take_scoped_name(Tokens& tokens);

/// Takes the annotations at the start of `tokens`, if any, and adds them to `annotations`.
Status take_annotations(Tokens& tokens, Annotations& annotations);

/// Takes what comes before the first token outside brackets that is one of the characters `ends`.
Result<Tokens> take_until(Tokens& tokens, std::string_view ends);

/// The error for finding `tokens` where `wanted` should be.
Status expected(std::string_view wanted, Tokens tokens);

}  // namespace tailrace::decode::idl
