#include "native/arguments.h"

#include <cmath>

#include "base/time.h"
#include "native/helpers.h"

namespace tailrace::python {
namespace {

/// After a failed conversion. Any error but a TypeError is the object's own, and passes.
[[noreturn]] void refuse_failed(nb::handle value, const Name& name, std::string_view wanted) {
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) nb::raise_python_error();
  PyErr_Clear();
  refuse_type(value, name, wanted);
}

int64_t to_nanoseconds(nb::handle value, const Name& name, nb::handle convert_other) {
  if (!PyFloat_Check(value.ptr()) && !PyLong_Check(value.ptr())) {
    return to_int64(call(convert_other, value, to_python(name.text())), name);
  }
  constexpr int64_t most_seconds = std::numeric_limits<int64_t>::max() / nanos_per_second;
  const double seconds = to_number(value, name);
  if (std::isnan(seconds) || std::abs(seconds) >= most_seconds) {
    raise_value_error(name.text(), " is in seconds, and must be within ", most_seconds,
                      " of 0, not ", seconds);
  }
  // In two parts, because a double cannot hold today's date in nanoseconds.
  const double whole = std::trunc(seconds);
  return static_cast<int64_t>(whole) * nanos_per_second +
         std::llround((seconds - whole) * nanos_per_second);
}

}  // namespace

void refuse_type(nb::handle value, const Name& name, std::string_view wanted) {
  raise_type_error(name.text(), " must be ", wanted, ", not ", class_name(value));
}

bool to_bool(nb::handle value, const Name& name) {
  if (PyBool_Check(value.ptr())) return value.is(Py_True);
  if (!class_name(value).starts_with("numpy.bool")) refuse_type(value, name, "True or False");
  return PyObject_IsTrue(value.ptr()) == 1;
}

double to_number(nb::handle value, const Name& name) {
  if (PyFloat_Check(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
  const double number = without_unwinding([&] { return PyFloat_AsDouble(value.ptr()); });
  if (number != -1 || !PyErr_Occurred()) return number;
  if (PyErr_ExceptionMatches(PyExc_OverflowError) == 0) refuse_failed(value, name, "a number");
  PyErr_Clear();
  raise_value_error(name.text(), " is too large for a float");
}

int64_t to_integer(nb::handle value, const Name& name, int64_t least, int64_t most) {
  int overflow = 0;
  const int64_t integer =
      without_unwinding([&] { return PyLong_AsLongLongAndOverflow(value.ptr(), &overflow); });
  if (integer == -1 && PyErr_Occurred()) refuse_failed(value, name, "an integer");
  if (overflow != 0) raise_value_error(name.text(), " does not fit in 64 bits");
  if (integer < least)
    raise_value_error(name.text(), " must be at least ", least, ", not ", integer);
  if (integer > most) raise_value_error(name.text(), " must be at most ", most, ", not ", integer);
  return integer;
}

std::string_view to_text(nb::handle value, const Name& name) {
  if (!PyUnicode_Check(value.ptr())) refuse_type(value, name, "a str");
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (text) return {text, static_cast<size_t>(size)};
  PyErr_Clear();
  raise_value_error(name.text(), " has a surrogate, which UTF-8 cannot hold");
}

std::vector<std::string> to_texts(nb::handle value, const Name& name) {
  if (PyUnicode_Check(value.ptr())) return {std::string(to_text(value, name))};
  std::vector<std::string> texts;
  const std::string each = concat("each of ", name.member);
  for (const nb::handle item : to_tuple(value, name, "a str or a list of them")) {
    texts.emplace_back(to_text(item, {name.owner, each}));
  }
  return texts;
}

std::map<std::string, std::string> to_text_map(nb::handle value, const Name& name) {
  if (!nb::hasattr(value, "keys")) refuse_type(value, name, "a dict");
  std::map<std::string, std::string> texts;
  for (const auto [key, item] : nb::borrow<nb::dict>(call(nb::dict().type(), value))) {
    const std::string_view key_text = to_text(key, concat("each key of ", name.text()).c_str());
    texts.emplace(key_text, to_text(item, concat(name.text(), "['", key_text, "']").c_str()));
  }
  return texts;
}

nb::tuple to_tuple(nb::handle value, const Name& name, std::string_view wanted) {
  if (PyUnicode_Check(value.ptr())) refuse_type(value, name, wanted);
  PyObject* items = without_unwinding([&] { return PySequence_Tuple(value.ptr()); });
  if (!items) refuse_failed(value, name, wanted);
  return nb::steal<nb::tuple>(items);
}

std::chrono::nanoseconds to_duration(nb::handle value, const Name& name) {
  return std::chrono::nanoseconds(to_nanoseconds(value, name, helpers.duration_ns));
}

std::chrono::sys_time<std::chrono::nanoseconds> to_timestamp(nb::handle value, const Name& name) {
  return std::chrono::sys_time(
      std::chrono::nanoseconds(to_nanoseconds(value, name, helpers.timestamp_ns)));
}

size_t to_choice(nb::handle value, const Name& name, std::span<const std::string_view> choices) {
  const std::string_view given = to_text(value, name);
  const auto choice = std::ranges::find(choices, given);
  if (choice != choices.end()) return choice - choices.begin();
  const std::vector<std::string> known(choices.begin(), choices.end());
  raise_value_error(name.text(), " is \"", printable(given), "\", not one of ", join(known, ", "));
}

}  // namespace tailrace::python
