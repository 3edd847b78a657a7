#pragma once

#include <stop_token>
#include <string_view>
#include <thread>

#include "base/progress.h"

namespace tailrace::cli {

/// One line on standard error, after the program's name, with control characters escaped.
void print_note(std::string_view message);

/// Shows work that takes long on standard error, if that is a terminal, for as long as it lives.
class ProgressLine {
 public:
  explicit ProgressLine(const Progress& progress);

  /// Erases any progress line, and shows none after. Call it before writing to the terminal.
  static void dismiss();

  ~ProgressLine() { dismiss(); }

 private:
  std::jthread thread_;
};

/// From this call on, Ctrl-C and SIGTERM stop this token, so that the command can end in order. A
/// second signal ends the process at once.
std::stop_token stop_on_interrupt();

}  // namespace tailrace::cli
