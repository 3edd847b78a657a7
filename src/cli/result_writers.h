#pragma once

#include <memory>

#include "cli/output.h"
#include "sql/query.h"

/// The text formats of `tailrace query`. In a table and in CSV, each member of a struct is a column
/// of its own, with a dotted name.
namespace tailrace::cli {

std::unique_ptr<sql::ResultSink> table_writer(Output& output);
/// Unless `raw`, text that a spreadsheet would run as a formula gets a ' before it.
std::unique_ptr<sql::ResultSink> csv_writer(Output& output, bool raw);
/// An array of objects, or with `lines` an object on each line.
std::unique_ptr<sql::ResultSink> json_writer(Output& output, bool lines);

/// `format` unless it is empty, else the one that the file's name ends in, else "table".
std::string choose_format(const std::string& format, const std::string& file);
/// For any of those but "parquet".
std::unique_ptr<sql::ResultSink> text_writer(const std::string& format, Output& output,
                                             bool raw_csv);

}  // namespace tailrace::cli
