#pragma once

#include <functional>

#include "cli/commands.h"
#include "sql/query.h"

/// The outputs of `query` and `metrics`. In a table and in CSV, each member of a struct is a column
/// of its own, with a dotted name.
namespace tailrace::cli {

Status check(const ResultArguments& arguments);

/// Calls one of the two, for the place and the format that the arguments choose.
Status write_result(const ResultArguments& arguments,
                    const std::function<Status(sql::ResultSink&)>& as_text,
                    const std::function<Status(const std::string& path)>& as_parquet);

}  // namespace tailrace::cli
