#pragma once

#include "decode/idl_syntax.h"

namespace tailrace::decode::idl {

using Symbol = Definitions::value_type;

/// Gives names and constant expressions their meaning. A `scope` is the full name of the
/// definition in which they stand.
class Symbols {
 public:
  explicit Symbols(const Definitions& definitions) : definitions_(definitions) {}

  /// Looks in `scope`, then in each scope around it. Null if there is no such name.
  const Symbol* find(std::string_view scope, std::string_view name);

  /// The value of an integer, character, boolean or enumerator, in two's complement.
  Result<uint64_t> evaluate(std::string_view scope, Tokens expression);
  Result<uint64_t> evaluate(std::string_view scope, const Constant& constant);

  /// Calls `step()` one level deeper. Aliases and constants can lead to one another without end,
  /// or multiply, so this fails beyond a depth and beyond a total of work.
  auto descend(const auto& step) -> decltype(step()) {
    if (depth_ == max_nesting || ++steps_ > max_steps) return too_involved();
    ++depth_;
    auto result = step();
    --depth_;
    return result;
  }

 private:
  static constexpr int max_nesting = 8 * max_depth;
  static constexpr size_t max_steps = 4'000'000;

  static Status too_involved();
  /// Takes operands that are joined by operators of at least `precedence`.
  Result<uint64_t> take_operation(std::string_view scope, Tokens& tokens, int precedence);
  Result<uint64_t> take_operand(std::string_view scope, Tokens& tokens);
  Result<uint64_t> take_constant(std::string_view scope, Tokens& tokens);

  const Definitions& definitions_;
  int depth_ = 0;
  size_t steps_ = 0;
};

/// The member id that @hashid and @autoid(HASH) make of a name.
uint32_t hashed_id(std::string_view name);

}  // namespace tailrace::decode::idl
