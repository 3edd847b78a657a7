#pragma once

#include "store/chunk.h"

namespace tailrace::store {

/// What queries work out from a chunk. It stays as the budget allows, and goes with the chunk.
/// A name decides its entry's type, so each starts with a word of its own.
class Derived {
 public:
  explicit Derived(const Chunk& chunk) : owner_(chunk.resident()) {}

  /// Null if it is not in memory.
  template <typename T>
  std::shared_ptr<const T> find(std::string_view name) const {
    auto found = get<T>(name, []() -> Result<T> { return not_found("it is not in memory"); });
    return found.ok() ? *std::move(found) : nullptr;
  }

  /// As Residency::Owner::get().
  template <typename T>
  Result<std::shared_ptr<const T>> get(std::string_view name, const auto& make) const {
    return owner_.get<T>({Residency::Slot::derived, name}, Keep::yes, make);
  }

 private:
  const Residency::Owner& owner_;
};

/// As Rows::decode_row() of the chunk's `rows`. A large message of a keyed type is decoded once,
/// since it is part of the state after each later message too.
Result<DecodedRow> decode_row(const Chunk& chunk, const Rows& rows, uint32_t row);

}  // namespace tailrace::store
