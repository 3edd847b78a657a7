#pragma once

#include <vector>

#include "native/builtins.h"
#include "native/shape.h"
#include "tailrace/detail/payload.h"

// What is known of the classes whose instances get logged. Python is asked once about each. The
// answers are never freed, since recordings refer to them. All of it needs the GIL.

namespace tailrace::python {

/// How instances are encoded. classify() in _classes.py gives these names.
enum class Form { builtin, dataclass, protobuf, mapping, text, bytes, array, other };

struct ClassInfo {
  Form form = Form::other;
  BuiltinReader read_builtin = nullptr;
  std::vector<nb::handle> fields;  ///< A dataclass's names.

  // Of a dataclass or protobuf class, once describe() has seen it.
  const detail::MessageType* message_type = nullptr;
  Shape shape;
};

const ClassInfo& class_of(nb::handle value);

/// The class of a dataclass or protobuf message, with its schema.
const ClassInfo& describe(nb::handle message);

}  // namespace tailrace::python
