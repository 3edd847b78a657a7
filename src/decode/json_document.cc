#include "decode/json_document.h"

#include <simdjson.h>

#include <algorithm>

#include "base/errors.h"
#include "base/utf8.h"
#include "decode/unpacker.h"

namespace tailrace::decode::json {
namespace {

using Type = Value::Type;

/// The UTF-16 unit of a \u escape at the start of `text`, or 0.
uint32_t escaped_unit(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < 6) return 0;
  return parse_integer<uint32_t>(text.substr(2, 4), 16).value_or(0);
}

// Each of these appends a mended copy of the start of `text`, and returns how much that was.

size_t mend_escape(std::string& out, std::string_view text) {
  const uint32_t unit = escaped_unit(text);
  size_t size = 2;
  if (unit >= 0xD800 && unit <= 0xDFFF) {
    if (unit >= 0xDC00 || escaped_unit(text.substr(6)) >> 10 != 0xDC00 >> 10) {
      out += "\uFFFD";
      return 6;
    }
    size = 12;
  }
  out += text.substr(0, size);
  return std::min(size, text.size());
}

size_t mend_word(std::string& out, std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,:[]{}\"", 1));
  const bool is_integer = word.find_first_not_of("-0123456789") == std::string_view::npos;
  if (word == "NaN" || word == "Infinity" || word == "-Infinity") {
    append(out, '"', word, '"');
  } else if (is_integer && !parse_integer<int64_t>(word) && !parse_integer<uint64_t>(word)) {
    append(out, word, ".0");
  } else {
    out += word;
  }
  return word.size();
}

/// Rewrites what Document::parse() takes beyond the standard.
std::string mend(std::string_view original) {
  const std::string valid = valid_utf8(original.substr(0, original.find_last_not_of('\0') + 1));
  std::string out;
  bool in_string = false;
  for (std::string_view text = valid; !text.empty();) {
    const char next = text[0];
    size_t size = 1;
    if (in_string && next == '\\') {
      size = mend_escape(out, text);
    } else if (!in_string &&
               std::string_view("NI-0123456789").find(next) != std::string_view::npos) {
      size = mend_word(out, text);
    } else {
      if (next == '"') in_string = !in_string;
      out += next;
    }
    text.remove_prefix(size);
  }
  return out;
}

/// simdjson refuses text that nests more than 1024 deep, which bounds this recursion.
void flatten(simdjson::dom::element element, std::string_view key, std::vector<Value>& values) {
  using Element = simdjson::dom::element_type;
  const size_t index = values.size();
  Value& value = values.emplace_back();
  value.key = key;
  uint32_t count = 0;
  switch (element.type()) {
    case Element::BOOL:
      value.type = Type::boolean;
      value.integer = element.get_bool().value_unsafe() ? 1 : 0;
      return;
    case Element::INT64:
      value.type = Type::integer;
      value.integer = element.get_int64().value_unsafe();
      return;
    case Element::UINT64:
      value.type = Type::large_integer;
      value.integer = element.get_uint64().value_unsafe();
      return;
    case Element::DOUBLE:
      value.type = Type::real;
      value.real = element.get_double().value_unsafe();
      return;
    case Element::STRING:
      value.type = Type::string;
      value.text = element.get_string().value_unsafe();
      return;
    case Element::ARRAY:
      value.type = Type::array;
      for (const auto item : simdjson::dom::array(element)) {
        flatten(item, {}, values);
        ++count;
      }
      break;
    case Element::OBJECT:
      value.type = Type::object;
      for (const auto member : simdjson::dom::object(element)) {
        flatten(member.value, member.key, values);
        ++count;
      }
      break;
    default: return;
  }
  values[index].count = count;
  values[index].extent = static_cast<uint32_t>(values.size() - index);
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  const Value* found = nullptr;
  if (type != Type::object) return found;
  for (const Value& member : *this) {
    if (member.key == name) found = &member;
  }
  return found;
}

double Value::to_double() const {
  if (type == Type::integer) return static_cast<double>(static_cast<int64_t>(integer));
  return type == Type::large_integer ? static_cast<double>(integer) : real;
}

void write(JsonWriter& json, const Value& value) {
  switch (value.type) {
    case Type::null: json.null(); break;
    case Type::boolean: json.value(value.integer != 0); break;
    case Type::integer: json.value(static_cast<int64_t>(value.integer)); break;
    case Type::large_integer: json.value(value.integer); break;
    case Type::real: json.value(value.real); break;
    case Type::string: json.value(value.text); break;
    case Type::bytes: json.value(to_bytes(value.text)); break;
    case Type::array:
      json.begin_array();
      for (const Value& item : value) write(json, item);
      json.end_array();
      break;
    case Type::object:
      json.begin_object();
      for (const Value& member : value) write(json.key(member.key), member);
      json.end_object();
  }
}

struct Document::Parser {
  simdjson::error_code parse(std::string_view text, simdjson::dom::element& root) {
    padded.assign(text);
    padded.append(simdjson::SIMDJSON_PADDING, ' ');
    return dom.parse(padded.data(), text.size(), /*realloc_if_needed=*/false).get(root);
  }

  simdjson::dom::parser dom;
  std::string padded;  ///< simdjson reads past the end of its input.
};

Document::Document(Syntax syntax) : syntax_(syntax), parser_(std::make_unique<Parser>()) {}
Document::~Document() = default;

Result<const Value*> Document::unpack(std::string_view message) {
  values_.clear();
  texts_.clear();
  Unpacker in(message, values_, texts_);
  TR_TRY(syntax_ == Syntax::cbor ? read_cbor(in) : read_msgpack(in));
  return values_.data();
}

Result<const Value*> Document::parse(std::string_view text) {
  if (syntax_ != Syntax::json) return unpack(text);
  simdjson::dom::element root;
  simdjson::error_code error = parser_->parse(text, root);
  if (error != simdjson::SUCCESS) error = parser_->parse(mend(text), root);
  // simdjson's own words for this are a paragraph, which ends by calling it fatal.
  if (error == simdjson::TAPE_ERROR) return damaged("not valid JSON: its structure is wrong");
  if (error != simdjson::SUCCESS) {
    return damaged("not valid JSON: ", simdjson::error_message(error));
  }
  values_.clear();
  flatten(root, {}, values_);
  return values_.data();
}

}  // namespace tailrace::decode::json
