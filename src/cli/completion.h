#pragma once

#include <CLI/CLI.hpp>

namespace tailrace::cli {

/// The first argument with which the shells' scripts call us. It is for them alone.
inline constexpr std::string_view completion_request = "__complete";

/// Prints what the last of `words` may become, one on each line, with a tab before its description.
/// With none, the shell offers files. Returns the exit status.
int print_completions(const CLI::App& app, std::vector<std::string> words);

}  // namespace tailrace::cli
