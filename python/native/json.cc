#include "native/json.h"

#include <cmath>
#include <utility>

#include "base/json_writer.h"
#include "native/classes.h"
#include "native/helpers.h"

namespace tailrace::python {
namespace {

using Kind = Shape::Kind;

constexpr int max_depth = 128;

/// Where a value is in its message, and what it must be there.
struct Place {
  Place member(std::string_view name, size_t position) const {
    return {shape.member(name, position), this, name, std::nullopt, depth + 1};
  }
  Place item(size_t position) const { return {shape.item(), this, {}, position, depth + 1}; }

  /// Such as message.wheels[2].speed.
  std::string path() const {
    if (!parent) return "message";
    return index ? concat(parent->path(), "[", *index, "]")
                 : concat(parent->path(), ".", printable(key));
  }

  void expect(Kind kind, std::string_view given) const {
    if (!shape.allows(kind)) refuse(given);
  }
  [[noreturn]] void refuse(std::string_view given) const {
    raise_type_error(path(), " is ", given, ", but its dataclass's schema says ",
                     shape.description());
  }

  const Shape& shape;
  const Place* parent = nullptr;
  std::string_view key;
  std::optional<size_t> index;
  int depth = 0;
};

std::string_view text_at(nb::handle text, const Place& place) {
  Py_ssize_t size = 0;
  const char* characters = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (characters) return {characters, static_cast<size_t>(size)};
  PyErr_Clear();
  return to_text(text, place.path().c_str());  // Raises, with a name that is costly to build.
}

/// It holds a reference to each value that it is at, since a conversion may run any Python code.
class JsonEncoder {
 public:
  explicit JsonEncoder(std::string& out) : out_(out), json_(out) {}

  void write(nb::handle value, const Place& place) {
    PyObject* object = value.ptr();
    if (PyFloat_CheckExact(object)) {
      write_number(PyFloat_AS_DOUBLE(object), place);
    } else if (PyLong_CheckExact(object)) {
      write_int(value, place);
    } else if (PyUnicode_CheckExact(object)) {
      place.expect(Kind::string, "a str");
      json_.value(text_at(value, place));
    } else if (PyBool_Check(object)) {
      write_number(object == Py_True, place);
    } else if (value.is_none()) {
      json_.null();
    } else if (place.depth >= max_depth) {
      raise_value_error("message holds itself, or is nested more than ", max_depth, " deep");
    } else if (PyDict_CheckExact(object)) {
      write_dict(value, place);
    } else if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
      write_list(value, place);
    } else {
      write_instance(value, place);
    }
  }

 private:
  void write_number(bool flag, const Place& place) {
    if (place.shape.allows(Kind::boolean)) {
      json_.value(flag);
    } else {
      write_number(flag ? 1 : 0, place);
    }
  }

  void write_number(std::integral auto integer, const Place& place) {
    if (place.shape.kind != Kind::number) place.expect(Kind::integer, "an integer");
    if (place.shape.kind == Kind::integer && !std::in_range<int64_t>(integer)) {
      raise_value_error(place.path(), " does not fit in 64 bits with a sign");
    }
    json_.value(integer);
  }

  void write_number(std::floating_point auto number, const Place& place) {
    const bool is_whole = std::abs(number) < 0x1p63 && number == std::trunc(number);
    if (is_whole && place.shape.kind == Kind::integer) {
      json_.value(static_cast<int64_t>(number));
      return;
    }
    place.expect(Kind::number, "a float");
    const size_t start = out_.size();
    json_.value(number);
    // Without it, a reader with no schema would take the field for integers.
    if (std::isfinite(number) && out_.find_first_of(".e", start) == std::string::npos) out_ += ".0";
  }

  void write_int(nb::handle value, const Place& place) {
    int overflow = 0;
    const int64_t integer = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (overflow == 0) {
      write_number(integer, place);
      return;
    }
    const uint64_t large = PyLong_AsUnsignedLongLong(value.ptr());
    if (PyErr_Occurred()) {
      PyErr_Clear();
      raise_value_error(place.path(), " does not fit in 64 bits");
    }
    write_number(large, place);
  }

  void write_member(nb::handle key, nb::handle value, size_t index, const Place& place) {
    const std::string_view name = text_at(key, place);
    json_.key(name);
    write(value, place.member(name, index));
  }

  void write_dict(nb::handle dict, const Place& place) {
    place.expect(Kind::object, "a dict");
    json_.begin_object();
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    size_t index = 0;
    for (Py_ssize_t position = 0; PyDict_Next(dict.ptr(), &position, &key, &value) != 0; ++index) {
      const nb::object held = nb::borrow(value);
      write_member(key_text(key, place), held, index, place);
    }
    json_.end_object();
  }

  static nb::object key_text(nb::handle key, const Place& place) {
    if (PyUnicode_Check(key.ptr())) return nb::borrow(key);
    if (PyIndex_Check(key.ptr()) == 0) {
      raise_type_error(place.path(), " has a key that is ", class_name(key), ", not str or int");
    }
    return owned(PyNumber_ToBase(key.ptr(), 10));
  }

  void write_list(nb::handle list, const Place& place) {
    place.expect(Kind::array, "a list");
    json_.begin_array();
    for (Py_ssize_t i = 0; i < Py_SIZE(list.ptr()); ++i) {
      write(nb::borrow(PySequence_Fast_ITEMS(list.ptr())[i]), place.item(i));
    }
    json_.end_array();
  }

  void write_instance(nb::handle value, const Place& place) {
    const ClassInfo& info = class_of(value);
    if (info.form == Form::dataclass) {
      place.expect(Kind::object, class_name(value));
      json_.begin_object();
      for (size_t i = 0; i < info.fields.size(); ++i) {
        write_member(info.fields[i], attribute(value, info.fields[i]), i, place);
      }
      json_.end_object();
    } else if (info.form == Form::bytes) {
      place.expect(Kind::bytes, "bytes");
      json_.value(Loans().bytes(value, "message"));
    } else if (info.form != Form::array || !write_array(Buffer(value), place)) {
      const nb::object plain = call(helpers.as_plain_value, value);
      if (plain.is(Py_NotImplemented)) {
        raise_type_error(place.path(), " is ", class_name(value), ", which has no JSON form");
      }
      Place deeper = place;  // What stands for a value may be that value again.
      ++deeper.depth;
      write(plain, deeper);
    }
  }

  /// False if it is not one that can be read in place. A numpy scalar has no dimensions.
  bool write_array(const Buffer& array, const Place& place) {
    const auto write_as = [&]<typename T>(T /*element*/) {
      const T* next = array.values<T>().data();
      this->write_elements(next, array.shape(), place);
      return true;
    };
    switch (array.element_type().value_or(ElementType::float16)) {
      case ElementType::boolean: return write_as(bool{});
      case ElementType::uint8: return write_as(uint8_t{});
      case ElementType::uint16: return write_as(uint16_t{});
      case ElementType::uint32: return write_as(uint32_t{});
      case ElementType::uint64: return write_as(uint64_t{});
      case ElementType::int8: return write_as(int8_t{});
      case ElementType::int16: return write_as(int16_t{});
      case ElementType::int32: return write_as(int32_t{});
      case ElementType::int64: return write_as(int64_t{});
      case ElementType::float32: return write_as(float{});
      case ElementType::float64: return write_as(double{});
      default: return false;
    }
  }

  template <typename T>
  void write_elements(const T*& next, std::span<const Py_ssize_t> shape, const Place& place) {
    if (shape.empty()) {
      write_number(*next++, place);
      return;
    }
    place.expect(Kind::array, "an array");
    json_.begin_array();
    for (Py_ssize_t i = 0; i < shape[0]; ++i) write_elements(next, shape.subspan(1), place.item(i));
    json_.end_array();
  }

  std::string& out_;
  JsonWriter json_;
};

}  // namespace

void append_json(std::string& out, nb::handle message, const Shape& shape) {
  JsonEncoder(out).write(message, {shape});
}

}  // namespace tailrace::python
