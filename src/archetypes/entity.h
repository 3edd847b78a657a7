#pragma once

#include <string>

#include "base/errors.h"
#include "decode/plan.h"
#include "store/latest_at.h"
#include "tailrace/encoder.h"

namespace tailrace::archetypes {

using Converted = Result<store::Latest>;

/// One archetype of an entity's state, which it borrows.
class Entity {
 public:
  Entity(const store::Latest& state, std::string_view archetype)
      : state_(state), archetype_(archetype) {}

  /// Null if it has no such component.
  columns::Cell operator[](std::string_view member) const {
    return state_[concat(archetype_, ':', member)];
  }
  std::string_view archetype() const { return archetype_; }

  /// The frame that its data is in: the one that it names, or else "tf#" and its path.
  std::string frame() const;

  /// Encodes a message of a built-in type and decodes it again, so that its checks apply and its
  /// fields cannot differ from those of a logged one.
  template <typename T>
  Converted as(const T& message) const {
    if constexpr (requires { Encoder<T>::check(message); }) TR_TRY(Encoder<T>::check(message));
    static const Result<PlanPtr> plan = compile(Encoder<T>::schema());
    if (!plan.ok()) return plan.status();
    const Time time = state_.time.value_or(0);
    Buffer payload;
    Encoder<T>::write(message, time, payload.extend(Encoder<T>::size(message, time)));
    return decode(**plan, payload.bytes());
  }

 private:
  using PlanPtr = std::shared_ptr<const decode::Plan>;

  static Result<PlanPtr> compile(const Schema& schema);
  Converted decode(const decode::Plan& plan, Bytes payload) const;

  const store::Latest& state_;
  const std::string_view archetype_;
};

/// A list's element, or its last if it is shorter, as Rerun repeats that. Null if it is empty.
columns::Cell element_or_last(const columns::Cell& list, int64_t index);

}  // namespace tailrace::archetypes
