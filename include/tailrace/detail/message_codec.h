#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tailrace/detail/codec.h"
#include "tailrace/detail/descriptor.h"
#include "tailrace/field_table.h"

// Unrolls a field table, at compile time, into the code that encodes its struct.

namespace tailrace::detail {

/// Exists for its error message, in which the compiler names the member's type.
template <typename Member>
struct CheckedFieldCodec : FieldCodec<Member> {
  static_assert(HasFieldCodec<Member>,
                "Tailrace cannot log a member of this type. It takes bool, integers, float, "
                "double, enums, strings, ranges of std::byte and described structs, each alone, in "
                "a std::optional, or in a list. For a list of lists, describe a struct that holds "
                "the inner one.");
};

template <typename T, size_t Index>
struct TableEntry {
  static constexpr auto entry = std::get<Index>(field_table<T>.fields);
  using Member = std::remove_cvref_t<decltype(entry.of(std::declval<const T&>()))>;
  using MemberCodec = CheckedFieldCodec<Member>;
  using Value = typename MemberCodec::Value;  // NOLINT(readability-redundant-typename): Clang 14.
  static constexpr uint32_t tag = tag_of<Member>(entry.number);

  static size_t size(const T& message) { return MemberCodec::size(tag, entry.of(message)); }
  static std::byte* write(std::byte* out, const T& message) {
    return MemberCodec::write(out, tag, entry.of(message));
  }

  static constexpr FieldInfo info() {
    FieldInfo result = {entry.name, entry.number, Codec<Value>::type, MemberCodec::cardinality};
    if constexpr (Codec<Value>::type == ProtoType::message) result.message = &Codec<Value>::info;
    if constexpr (Codec<Value>::type == ProtoType::enumeration) {
      result.enumeration = &enum_table<Value>;
    }
    return result;
  }
};

template <typename T, typename Indexes>
struct MessageCodec;

template <typename T, size_t... Index>
struct MessageCodec<T, std::index_sequence<Index...>> {
  static constexpr ProtoType type = ProtoType::message;
  static constexpr WireType wire_type = WireType::delimited;

  static size_t size([[maybe_unused]] const T& message) {
    return (TableEntry<T, Index>::size(message) + ... + 0);
  }
  static std::byte* write(std::byte* out, [[maybe_unused]] const T& message) {
    ((out = TableEntry<T, Index>::write(out, message)), ...);
    return out;
  }

  static MessageInfo info() {
    static constexpr std::array<FieldInfo, sizeof...(Index)> fields = {
        TableEntry<T, Index>::info()...};
    static_assert(are_valid(fields),
                  "The fields of a table need distinct names of letters, digits and underscores, "
                  "and distinct numbers below 19000");
    return {field_table<T>.name, fields};
  }
};

template <Described T>
struct Codec<T>
    : MessageCodec<T,
                   std::make_index_sequence<std::tuple_size_v<decltype(field_table<T>.fields)>>> {};

}  // namespace tailrace::detail
