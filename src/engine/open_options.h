#pragma once

#include <string>
#include <vector>

#include "base/problems.h"
#include "source/reader_options.h"
#include "tailrace/database.h"

/// What the public entry points share.
namespace tailrace::engine {

/// Fails on an option whose value is not one of its choices.
Result<source::ReaderOptions> reader_options(const OpenOptions& options);

std::vector<std::string> problem_lines(const std::vector<Problem>& problems);

}  // namespace tailrace::engine
