#include "native/buffer.h"

#include <bit>

#include "base/text.h"

namespace tailrace::python {
namespace {

/// Reads the notation of Python's `struct` module.
std::optional<ElementType> element_type_in(const Py_buffer& view) {
  static_assert(std::endian::native == std::endian::little);
  std::string_view format = view.format ? view.format : "B";
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  const auto size = static_cast<size_t>(view.itemsize);
  if (format.size() != 1 || !std::has_single_bit(size) || size > 8) return std::nullopt;
  if (reinterpret_cast<uintptr_t>(view.buf) % size != 0) return std::nullopt;

  const auto widened = [&](ElementType narrowest) {
    return static_cast<ElementType>(static_cast<int>(narrowest) + std::countr_zero(size));
  };
  if (format.find_first_of("bhilq") == 0) return widened(ElementType::int8);
  if (format.find_first_of("BHILQ") == 0) return widened(ElementType::uint8);
  switch (format[0]) {
    case '?': return ElementType::boolean;
    case 'e': return ElementType::float16;
    case 'f': return ElementType::float32;
    case 'd': return ElementType::float64;
    default: return std::nullopt;
  }
}

}  // namespace

Buffer::Buffer(nb::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) == 0) return;
  if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    view_ = {};
    return;
  }
  if (view_.format && std::string_view(view_.format) == "O") return;  // It holds only pointers.
  is_contiguous_ = PyBuffer_IsContiguous(&view_, 'C') != 0;
  if (is_contiguous_) element_type_ = element_type_in(view_);
}

std::string Buffer::shape_text() const {
  std::vector<std::string> extents;
  for (const Py_ssize_t extent : shape()) extents.push_back(concat(extent));
  return concat("(", join(extents, ", "), extents.size() == 1 ? ",)" : ")");
}

}  // namespace tailrace::python
