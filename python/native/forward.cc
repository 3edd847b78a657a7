#include "native/forward.h"

#include "native/arguments.h"

namespace tailrace::python {
namespace {

/// Never freed.
struct Forwarded {
  PyObject* method;
  PyObject* holder;
  PyObject* make;
  std::string name;
  std::string doc;
  PyMethodDef definition{};
};

PyObject* call_forwarded(PyObject* state, PyObject* const* given, Py_ssize_t count,
                         PyObject* keywords) {
  std::array<PyObject*, 32> arguments;
  const Py_ssize_t total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  if (total >= std::ssize(arguments)) return PyErr_Format(PyExc_TypeError, "too many arguments");
  std::copy_n(given, total, arguments.begin() + 1);

  const auto& to = *static_cast<const Forwarded*>(PyModule_GetState(state));
  return without_unwinding([&]() -> PyObject* {
    PyObject* self = nullptr;
    Py_ssize_t position = 0;
    if (PyDict_Next(to.holder, &position, nullptr, &self) != 0) {
      Py_INCREF(self);
    } else {
      self = PyObject_CallNoArgs(to.make);
      if (!self) return nullptr;
    }
    arguments[0] = self;
    PyObject* result = PyObject_Vectorcall(to.method, arguments.data(), count + 1, keywords);
    Py_DECREF(self);
    return result;
  });
}

}  // namespace

nb::object forward(nb::handle method, const nb::dict& holder, nb::handle make, nb::handle doc) {
  // A function whose state is in a module shows and pickles as a plain one, not as a method.
  static PyModuleDef state_type = {PyModuleDef_HEAD_INIT, "tailrace", nullptr, sizeof(Forwarded)};
  nb::object state = owned(PyModule_Create(&state_type));
  auto* made = new (PyModule_GetState(state.ptr())) Forwarded{
      method.inc_ref().ptr(), holder.inc_ref().ptr(), make.inc_ref().ptr(),
      std::string(to_text(method.attr("__name__"), "name")), std::string(to_text(doc, "doc"))};
  // The flags tell Python the function's real type.
  const auto function = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call_forwarded));
  made->definition = {made->name.c_str(), function, METH_FASTCALL | METH_KEYWORDS,
                      made->doc.c_str()};
  return owned(
      PyCFunction_NewEx(&made->definition, state.release().ptr(), nb::str("tailrace").ptr()));
}

}  // namespace tailrace::python
