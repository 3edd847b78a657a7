// The scripts ask the program on each Tab, so they stay right when it is upgraded.

#include "cli/completion.h"

#include <ranges>

#include "base/text.h"
#include "cli/outcome.h"
#include "cli/output.h"

namespace tailrace::cli {
namespace {

constexpr std::string_view bash_script = R"sh(_tailrace() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("${line%%$'\t'*}")
  done < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -o default -F _tailrace tailrace
)sh";

constexpr std::string_view zsh_script = R"sh(#compdef tailrace
_tailrace() {
  local -a before=("${(@)words[2,CURRENT-1]}") found
  compset -P '--*=' && before+=("${IPREFIX%=}")
  found=(${(f)"$($words[1] __complete "${(@)before}" "$PREFIX" 2>/dev/null)"})
  found=("${(@)found/$'\t'/:}")
  if [[ -n $found ]]; then _describe tailrace found; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
if [[ $funcstack[1] == _tailrace ]]; then _tailrace "$@"; else compdef _tailrace tailrace; fi
)sh";

constexpr std::string_view fish_script = R"sh(function __tailrace_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] __complete $words[2..] "$current" 2>/dev/null | string match -r '.+'
end
complete -c tailrace -f -n '__tailrace_complete >/dev/null' -a '(__tailrace_complete)'
)sh";

struct Candidate {
  std::string word;
  std::string description;
};

/// add_choice() lists them as the option's type.
std::vector<Candidate> choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  std::vector<Candidate> choices;
  if (type.find('|') == std::string::npos) return choices;
  for (const auto choice : std::views::split(type, '|'))
    choices.push_back({{choice.begin(), choice.end()}});
  return choices;
}

/// `before` are the words ahead of the one that is being typed.
std::vector<Candidate> candidates(const CLI::App& app, std::span<const std::string> before,
                                  bool is_flag) {
  const CLI::App* command = before.empty() ? &app : app.get_subcommand_no_throw(before.front());
  if (command == nullptr) return {};
  if (!before.empty() && before.back().starts_with('-')) {
    const CLI::Option* option = command->get_option_no_throw(before.back());
    if (option != nullptr && option->get_items_expected_max() > 0) return choices_of(*option);
  }
  std::vector<Candidate> all;
  for (const CLI::Option* option : command->get_options()) {
    if (option->get_positional()) {
      if (before.size() == 1) std::ranges::move(choices_of(*option), std::back_inserter(all));
    } else if (is_flag) {
      all.push_back({option->get_name(), option->get_description()});
    }
  }
  for (const CLI::App* each : command->get_subcommands({}))
    all.push_back({each->get_name(), each->get_description()});
  return all;
}

}  // namespace

int print_completions(const CLI::App& app, std::vector<std::string> words) {
  if (words.empty()) return exit_wrong_call;
  std::string typed = std::move(words.back());
  words.pop_back();
  // bash makes three words of --flag=value, and fish one.
  if (!words.empty() && words.back() == "=") words.pop_back();
  std::string flag;
  if (const size_t equals = typed.find('=');
      typed.starts_with("--") && equals != std::string::npos) {
    words.push_back(typed.substr(0, equals));
    flag = typed.substr(0, equals + 1);
    typed.erase(0, equals + 1);
  }
  std::string text;
  for (const auto& [word, description] : candidates(app, words, typed.starts_with('-'))) {
    if (word.starts_with(typed))
      append(text, flag, word, description.empty() ? "" : "\t", description, '\n');
  }
  return conclude(std::vector<Problem>(), print(text));
}

int run(const CompletionArguments& arguments) {
  std::string_view script = fish_script;
  if (arguments.shell == "bash") script = bash_script;
  if (arguments.shell == "zsh") script = zsh_script;
  return conclude(std::vector<Problem>(), print(script));
}

}  // namespace tailrace::cli
