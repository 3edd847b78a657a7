#include "native/classes.h"

#include <deque>
#include <unordered_map>

#include "native/helpers.h"
#include "native/options.h"

namespace tailrace::python {
namespace {

constexpr auto forms = std::to_array<std::string_view>(
    {"builtin", "dataclass", "protobuf", "mapping", "text", "bytes", "array", "other"});

ClassInfo classify(nb::handle type) {
  const auto answer = nb::cast<nb::tuple>(call(helpers.classify, type));
  ClassInfo info;
  info.form = to_enum<Form, forms>(answer[0], "form");
  const auto names = nb::cast<nb::tuple>(answer[1]);
  if (info.form == Form::builtin) {
    info.read_builtin = builtin_reader(to_text(names[0], "name"));
  } else {
    for (const nb::handle field : names) info.fields.push_back(field.inc_ref());
  }
  return info;
}

ClassInfo& find_or_classify(nb::handle type) {
  static auto* const classes = new std::unordered_map<PyObject*, ClassInfo>;
  if (const auto known = classes->find(type.ptr()); known != classes->end()) return known->second;
  ClassInfo info = classify(type);
  // The reference keeps another class from taking its address.
  return classes->try_emplace(type.inc_ref().ptr(), std::move(info)).first->second;
}

/// A class that is defined again, as in a notebook, stays on the channel that it had.
const detail::MessageType* shared_copy_of(detail::MessageType type) {
  static auto* const types = new std::deque<detail::MessageType>;
  const auto known = std::ranges::find(*types, type);
  return known == types->end() ? &types->emplace_back(std::move(type)) : &*known;
}

}  // namespace

const ClassInfo& class_of(nb::handle value) { return find_or_classify(value.type()); }

const ClassInfo& describe(nb::handle message) {
  ClassInfo& info = find_or_classify(message.type());
  if (info.message_type) return info;
  const nb::object answer = call(helpers.describe, message);
  detail::MessageType type{.encoding = std::string(to_text(answer.attr("encoding"), "encoding")),
                           .schema = to_schema(answer.attr("schema"), "schema"),
                           .field_names = to_texts(answer.attr("fields"), "fields")};
  Shape shape = Shape::of(answer.attr("json_schema"));
  if (info.message_type) return info;  // Another thread was faster, and may be using its shape.
  info.shape = std::move(shape);
  info.message_type = shared_copy_of(std::move(type));
  return info;
}

}  // namespace tailrace::python
