#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decode/json_document.h"

namespace tailrace::decode::json {

/// One JSON message with holes where values have been seen to change. A channel's messages mostly
/// differ in nothing else. One that fits is as sound as the first, which takes only comparing text
/// and scanning the holes to find out; and only the values that are wanted get converted.
class Stencil {
 public:
  /// What may take the place of a number, a string or a boolean.
  enum class Freedom : uint8_t {
    any,  ///< Of its own type.
    int64,
    uint64,
    none,
  };
  struct Rule {
    Freedom freedom = Freedom::any;
    bool is_wanted = false;
  };
  /// Sets the rule of each value, by its distance from the root.
  using SetRules = std::function<void(const Value& root, std::span<Rule> rules)>;

  /// Takes the place of the last message. Its holes stay, and what differs from it becomes one.
  void cut(std::string_view message, const SetRules& set_rules);

  /// If so, the wanted values of the root that cut() showed are now this message's, and point into
  /// it. A message may be sound and not fit.
  bool fit(std::string_view message);

 private:
  /// A number, a string or a boolean, as the text has it.
  struct Scalar {
    std::string_view text;
    bool varies = false;
  };
  struct Hole {
    std::string_view before;               ///< The text since the last hole.
    Value::Type type = Value::Type::real;  ///< For any number.
    Freedom freedom = Freedom::any;
    Value* wanted = nullptr;
  };

  Document document_;
  std::string text_;
  std::vector<Scalar> scalars_;
  std::vector<Value> values_;
  std::vector<Hole> holes_;
  std::string_view tail_;  ///< Empty if there is no stencil.
};

}  // namespace tailrace::decode::json
