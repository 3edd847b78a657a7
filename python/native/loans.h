#pragma once

#include <memory>
#include <vector>

#include "native/arguments.h"
#include "native/buffer.h"
#include "tailrace/types/geometry.h"

namespace tailrace::python {

/// Makes views of Python objects, and keeps them valid until it is destroyed, even while other
/// threads run. It copies only what is not laid out as C++ needs it. All of it needs the GIL.
class Loans {
 public:
  std::string_view text(nb::handle value, const Name& name);
  std::span<const std::string_view> texts(nb::handle value, const Name& name);
  std::span<const std::byte> bytes(nb::handle value, const Name& name);
  /// Contiguous, with an element type: `wanted`, if that is given.
  const Buffer& array(nb::handle value, const Name& name, std::optional<ElementType> wanted = {});
  /// The rows of a table, or one row by itself.
  std::span<const Float3> points(nb::handle value, const Name& name);

  // These take None for no values.

  /// All the values of an array of any shape.
  std::span<const double> numbers(nb::handle value, const Name& name);
  std::span<const uint32_t> indices(nb::handle value, const Name& name);
  std::span<const Quaternion> rotations(nb::handle value, const Name& name);
  std::span<const Color> colors(nb::handle value, const Name& name);

  /// Makes something else for a view to refer to.
  template <typename T, typename... Arguments>
  T& make(Arguments&&... arguments) {
    auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    others_.push_back(made);
    return *made;
  }

  /// Of all that is on loan, in bytes.
  size_t size() const { return size_; }

 private:
  /// Counts it towards size().
  Buffer& lend(Buffer& buffer);
  template <typename Row, typename Element>
  std::span<const Row> rows(nb::handle value, const Name& name);

  std::vector<nb::object> texts_;
  std::vector<std::shared_ptr<void>> others_;
  size_t size_ = 0;
};

}  // namespace tailrace::python
