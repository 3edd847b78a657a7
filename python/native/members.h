#pragma once

#include <algorithm>
#include <type_traits>

#include "native/loans.h"

namespace tailrace::python {

/// A string literal as a template's argument, so that each use keeps a Python string of its own.
template <size_t Size>
struct Literal {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the type of a literal.
  constexpr Literal(const char (&literal)[Size]) { std::ranges::copy(literal, text.begin()); }

  std::array<char, Size> text{};
};

/// Reads the attributes of a Python object.
class Members {
 public:
  Members(nb::handle object, Loans& loans) : object_(object), loans_(loans) {}

  /// `convert` is a function of arguments.h or a member of Loans.
  template <Literal Member>
  auto get(const auto& convert) const {
    return converted(convert, value<Member>(), name<Member>());
  }

  /// Nothing for None.
  template <Literal Member>
  auto optional(const auto& convert) const {
    const nb::object given = value<Member>();
    return given.is_none() ? std::nullopt
                           : std::optional(converted(convert, given, name<Member>()));
  }

  template <Literal Member>
  std::string_view text() const {
    return get<Member>(&Loans::text);
  }

  template <Literal Member>
  const Buffer& array() const {
    return loans_.array(value<Member>(), name<Member>());
  }

  template <Literal Member>
  nb::object value() const {
    static const nb::handle interned = PyUnicode_InternFromString(Member.text.data());
    return attribute(object_, interned);
  }

  template <Literal Member>
  Name name() const {
    return {class_name(object_), Member.text.data()};
  }

  Loans& loans() const { return loans_; }

 private:
  template <typename Convert>
  auto converted(const Convert& convert, nb::handle given, const Name& member) const {
    if constexpr (std::is_member_function_pointer_v<Convert>) {
      return (loans_.*convert)(given, member);
    } else {
      return convert(given, member);
    }
  }

  nb::handle object_;
  Loans& loans_;
};

}  // namespace tailrace::python
