#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

/// A target must open no connection, run no SQL and touch no file outside own_folder(), whatever
/// its input says.
namespace tailrace::fuzz {

/// Returns whether the parser took the input for sound, which tells that the seeds still are.
using Parse = bool (*)(Bytes input);

/// A constant of this type adds a target to its program.
struct Target {
  Target(std::string_view name, Parse parse) noexcept;
};

/// Stands between the parts of an input, such as a schema and its messages.
inline constexpr std::string_view separator = "\n@@@\n";

/// Each part has an allocation of just its size, so that the sanitizer sees any overrun.
class Parts {
 public:
  explicit Parts(Bytes input);

  /// The next part, or an empty one.
  std::string take();
  std::span<const Bytes> rest() const { return std::span(views_).subspan(taken_); }

 private:
  std::vector<std::vector<std::byte>> copies_;
  std::vector<Bytes> views_;
  size_t taken_ = 0;
};

/// Makes a finding of a broken promise.
void require(bool holds, std::string_view promise);

/// Reads each byte, so that the sanitizer sees a view of memory that is not there.
void touch(Bytes bytes);

/// Empty, and removed when the program ends.
const std::string& own_folder();

}  // namespace tailrace::fuzz
