#pragma once

#include <optional>
#include <span>

#include "native/gil.h"
#include "tailrace/element_type.h"

namespace tailrace::python {

/// A view of an object's memory, such as a numpy array's. The object cannot free it meanwhile.
class Buffer {
 public:
  explicit Buffer(nb::handle object);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  /// Whether the object has memory to show, in row-major order and without gaps. If not, there is
  /// no element type, and the other members mean nothing.
  bool is_contiguous() const { return is_contiguous_; }
  /// Nothing for elements of any other type, byte order or alignment.
  std::optional<ElementType> element_type() const { return element_type_; }

  std::span<const Py_ssize_t> shape() const {
    return {view_.shape, static_cast<size_t>(view_.ndim)};
  }
  /// As Python spells it.
  std::string shape_text() const;

  template <typename T = std::byte>
  std::span<const T> values() const {
    return {static_cast<const T*>(view_.buf), static_cast<size_t>(view_.len) / sizeof(T)};
  }

 private:
  Py_buffer view_{};
  bool is_contiguous_ = false;
  std::optional<ElementType> element_type_;
};

}  // namespace tailrace::python
