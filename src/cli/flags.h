#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.h"

/// The flags that several commands take. Each adds its own to `command`, and stores their values.
namespace tailrace::cli {

void add_labels(CLI::App& command, SourceArguments& sources);
void add_memory_limit(CLI::App& command, SourceArguments& sources, const char* help);
void add_list(CLI::App& command, const char* flag, std::vector<std::string>& list, const char* kind,
              const std::string& help);
void add_duration(CLI::App& command, const char* flag,
                  std::optional<std::chrono::nanoseconds>& duration, const char* help);
void add_size(CLI::App& command, const char* flag, std::optional<uint64_t>& size, const char* help);
void add_listening(CLI::App& command, ServerArguments& server, const char* default_port);
void add_server(CLI::App& command, ServerArguments& server);
void add_choice(CLI::App& command, const char* flag, std::string& choice, const char* help,
                const std::vector<std::string>& choices);
void add_latch(CLI::App& command, engine::ReaderOptions& readers);
void add_reader_options(CLI::App& command, engine::ReaderOptions& readers);
void add_sources(CLI::App& command, SourceArguments& sources);
void add_topics(CLI::App& command, std::vector<std::string>& topics);
void add_time(CLI::App& command, const char* flag, std::optional<engine::Moment>& time,
              const char* help);
void add_project(CLI::App& command, std::string& project);
void add_content(CLI::App& command, SinkOptions& content);

}  // namespace tailrace::cli
