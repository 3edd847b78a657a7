#include "native/loans.h"

#include "native/helpers.h"

namespace tailrace::python {
namespace {

/// numpy's names, in the order of ElementType's values.
constexpr auto dtypes =
    std::to_array<std::string_view>({"uint8", "uint16", "uint32", "uint64", "int8", "int16",
                                     "int32", "int64", "float16", "float32", "float64", "bool"});

bool has_rows_of(const Buffer& table, Py_ssize_t width) {
  return !table.shape().empty() && table.shape().back() == width;
}

}  // namespace

std::string_view Loans::text(nb::handle value, const Name& name) {
  const std::string_view view = to_text(value, name);
  if (view.empty()) return "";
  texts_.push_back(nb::borrow(value));
  size_ += view.size();
  return view;
}

std::span<const std::string_view> Loans::texts(nb::handle value, const Name& name) {
  auto& views = make<std::vector<std::string_view>>();
  const std::string each = concat("each of ", name.member);
  for (const nb::handle item : to_tuple(value, name, "a list of str")) {
    views.push_back(text(item, {name.owner, each}));
  }
  return views;
}

Buffer& Loans::lend(Buffer& buffer) {
  size_ += buffer.values().size();
  return buffer;
}

std::span<const std::byte> Loans::bytes(nb::handle value, const Name& name) {
  if (PyObject_CheckBuffer(value.ptr()) == 0) refuse_type(value, name, "bytes or another buffer");
  auto& buffer = make<Buffer>(value);
  return (buffer.is_contiguous() ? lend(buffer) : array(value, name)).values();
}

const Buffer& Loans::array(nb::handle value, const Name& name, std::optional<ElementType> wanted) {
  auto& buffer = make<Buffer>(value);
  if (buffer.element_type() && (!wanted || buffer.element_type() == wanted)) return lend(buffer);
  const nb::str dtype = to_python(wanted ? dtypes.at(static_cast<size_t>(*wanted)) : "");
  return lend(make<Buffer>(call(helpers.as_array, value, to_python(name.text()), dtype)));
}

std::span<const double> Loans::numbers(nb::handle value, const Name& name) {
  if (value.is_none()) return {};
  // A short list of floats is common, and would spend most of its time in numpy.
  if (PyList_CheckExact(value.ptr()) || PyTuple_CheckExact(value.ptr())) {
    const std::span items(PySequence_Fast_ITEMS(value.ptr()), Py_SIZE(value.ptr()));
    if (std::ranges::all_of(items, [](PyObject* item) { return PyFloat_CheckExact(item); })) {
      auto& copy = make<std::vector<double>>(items.size());
      std::ranges::transform(items, copy.begin(), PyFloat_AsDouble);
      return copy;
    }
  }
  return array(value, name, ElementType::float64).values<double>();
}

std::span<const uint32_t> Loans::indices(nb::handle value, const Name& name) {
  if (value.is_none()) return {};
  return array(value, name, ElementType::uint32).values<uint32_t>();
}

template <typename Row, typename Element>
std::span<const Row> Loans::rows(nb::handle value, const Name& name) {
  constexpr Py_ssize_t width = sizeof(Row) / sizeof(Element);
  const Buffer& table = array(value, name, element_type_of<Element>());
  if (table.values().empty() || has_rows_of(table, width)) return table.values<Row>();
  raise_value_error(name.text(), " must have the shape (N, ", width, "), not ", table.shape_text());
}

std::span<const Float3> Loans::points(nb::handle value, const Name& name) {
  return rows<Float3, float>(value, name);
}

std::span<const Quaternion> Loans::rotations(nb::handle value, const Name& name) {
  if (value.is_none()) return {};
  return rows<Quaternion, double>(value, name);
}

std::span<const Color> Loans::colors(nb::handle value, const Name& name) {
  if (value.is_none()) return {};
  auto& given = make<Buffer>(value);
  if (given.element_type() == ElementType::uint8 && has_rows_of(given, 4)) {
    return lend(given).values<Color>();
  }
  return rows<Color, uint8_t>(call(helpers.as_colors, value, to_python(name.text())), name);
}

}  // namespace tailrace::python
