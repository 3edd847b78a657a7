#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.h"
#include "tailrace/status.h"

namespace tailrace::decode::json {

/// The ways to write down JSON's values.
enum class Syntax { json, cbor, msgpack };

/// A value in a Document. Whatever it contains follows it in memory, so it cannot be used as a
/// copy.
struct Value {
  /// A `large_integer` is one that needs a uint64. JSON text has no `bytes`.
  enum class Type : uint8_t {
    null,
    boolean,
    integer,
    large_integer,
    real,
    string,
    bytes,
    array,
    object
  };

  struct Iterator {
    const Value* at;

    const Value& operator*() const { return *at; }
    void operator++() { at += at->extent; }
    bool operator==(const Iterator&) const = default;
  };

  /// The items of an array or the members of an object; nothing for other types.
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + extent}; }
  /// The last member named `name`, or null.
  const Value* find(std::string_view name) const;
  /// Of any of the three types of number.
  double to_double() const;

  Type type = Type::null;
  uint32_t extent = 1;    ///< This value and all inside it.
  uint32_t count = 0;     ///< Of its own items or members.
  std::string_view key;   ///< Of an object's member.
  std::string_view text;  ///< Of bytes too.
  uint64_t integer = 0;   ///< Of a boolean too. In two's complement.
  double real = 0;
};

void write(JsonWriter& json, const Value& value);

/// Parses one message after another into the same memory.
class Document {
 public:
  explicit Document(Syntax syntax = Syntax::json);
  ~Document();

  /// The value is valid until the next call, and may point into `text`. Beyond standard JSON, this
  /// takes
  /// - NaN, Infinity and -Infinity, as strings of those names;
  /// - integers too large for 64 bits, as reals;
  /// - invalid UTF-8 and unpaired surrogates, as U+FFFD;
  /// - NUL bytes at the end.
  Result<const Value*> parse(std::string_view text);

 private:
  struct Parser;

  Result<const Value*> unpack(std::string_view message);

  Syntax syntax_;
  std::unique_ptr<Parser> parser_;
  std::vector<Value> values_;
  std::deque<std::string> texts_;  ///< Strings that had to be joined or mended.
};

}  // namespace tailrace::decode::json
