#include "cli/result_writers.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>

#include "cli/output.h"
#include "cli/text_table.h"
#include "columns/format.h"
#include "columns/numbers.h"
#include "engine/json_output.h"
#include "engine/replace_file.h"

namespace tailrace::cli {
namespace {

/// A column of the result, or a member of a struct at any depth in one.
struct Leaf {
  std::string name;
  std::vector<size_t> path;
  bool is_number = false;

  /// Nothing for null.
  std::optional<std::string> text(std::span<const Column> columns, int64_t row) const {
    const arrow::ArrayData* data = columns[path[0]].get();
    for (const size_t member : std::span(path).subspan(1)) {
      if (data->IsNull(row)) return std::nullopt;
      row += data->offset;
      data = data->child_data[member].get();
    }
    if (data->IsNull(row)) return std::nullopt;
    std::string out;
    columns::append_text(out, *data, row);
    return out;
  }
};

void flatten(const Fields& fields, const Leaf& parent, std::vector<Leaf>& leaves) {
  for (size_t i = 0; i < fields.size(); ++i) {
    const arrow::DataType& type = *fields[i]->type();
    // DuckDB's unnamed structs have members with no names.
    const std::string name = fields[i]->name().empty() ? concat(i + 1) : fields[i]->name();
    Leaf leaf{
        parent.path.empty() ? name : parent.name + "." + name, parent.path,
        type.id() == arrow::Type::DECIMAL128 || columns::visit_number_type(type.id(), [](auto) {})};
    leaf.path.push_back(i);
    if (type.id() == arrow::Type::STRUCT) {
      flatten(type.fields(), leaf, leaves);
    } else {
      leaves.push_back(std::move(leaf));
    }
  }
}

class TableWriter final : public sql::ResultSink {
 public:
  explicit TableWriter(Output& output) : output_(output) {}

  Status begin(const Fields& fields) override {
    flatten(fields, {}, leaves_);
    std::vector<TextTable::Align> alignments;
    TextTable::Cells& header = held_.emplace_back();
    for (const Leaf& leaf : leaves_) {
      alignments.push_back(leaf.is_number ? TextTable::Align::right : TextTable::Align::left);
      header.push_back(printable(leaf.name));
    }
    table_ = TextTable(std::move(alignments));
    return {};
  }

  Status write(std::span<const Column> columns, int64_t rows) override {
    for (int64_t row = 0; row < rows; ++row) {
      TextTable::Cells& cells = held_.emplace_back();
      for (const Leaf& leaf : leaves_) {
        std::string cell = printable(leaf.text(columns, row).value_or("NULL"));
        cells.push_back(output_.is_terminal() ? shorten(std::move(cell), widest_cell)
                                              : std::move(cell));
        held_bytes_ += cells.back().size();
      }
      if (held_bytes_ >= bytes_to_fit) TR_TRY(release());
    }
    return {};
  }

  Status end() override { return release(); }

 private:
  static constexpr size_t widest_cell = 100;
  /// A longer result streams, and its columns widen as they have to.
  static constexpr size_t bytes_to_fit = size_t{1} << 20;

  Status release() {
    for (const auto& cells : held_) table_.fit(cells);
    for (const auto& cells : std::exchange(held_, {})) {
      TR_TRY(output_.write(table_.line(cells)));
      if (!std::exchange(has_rule_, true)) TR_TRY(output_.write(table_.rule()));
    }
    held_bytes_ = 0;
    return {};
  }

  Output& output_;
  std::vector<Leaf> leaves_;
  TextTable table_{{}};
  std::vector<TextTable::Cells> held_;
  size_t held_bytes_ = 0;
  bool has_rule_ = false;
};

/// Whether a spreadsheet may run it, even in quotes. The viewer's csv.ts has the same rule.
bool is_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  const bool is_negative_number = text.size() > 1 && text[0] == '-' &&
                                  text.find_first_not_of("0123456789.", 1) == std::string::npos;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n\v\f\r")));
  constexpr std::array signs = {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  return !is_negative_number &&
         std::ranges::any_of(signs, [&](const char* sign) { return text.starts_with(sign); });
}

/// Unless `raw`, text that a spreadsheet would run as a formula gets a ' before it.
class CsvWriter final : public sql::ResultSink {
 public:
  CsvWriter(Output& output, bool raw) : output_(output), raw_(raw) {}

  Status begin(const Fields& fields) override {
    flatten(fields, {}, leaves_);
    UniqueNames names;
    for (const Leaf& leaf : leaves_) add_cell(names.take(leaf.name), /*is_number=*/false);
    return end_line();
  }

  Status write(std::span<const Column> columns, int64_t rows) override {
    for (int64_t row = 0; row < rows; ++row) {
      for (const Leaf& leaf : leaves_) add_cell(leaf.text(columns, row), leaf.is_number);
      TR_TRY(end_line());
    }
    return {};
  }

  Status end() override { return {}; }

 private:
  /// Null is nothing, and empty text is "".
  void add_cell(std::optional<std::string> cell, bool is_number) {
    if (cell) {
      if (!raw_ && !is_number && is_formula(*cell)) cell->insert(0, "'");
      if (output_.is_terminal()) cell = printable(*cell);
      const bool needs_quotes =
          cell->empty() || cell->find_first_of(",;\"\t\r\n") != std::string::npos;
      line_ += needs_quotes ? enclose(*cell, '"') : *cell;
    }
    line_ += ',';
  }

  Status end_line() {
    line_.back() = '\n';
    return output_.write(std::exchange(line_, {}));
  }

  Output& output_;
  bool raw_;
  std::vector<Leaf> leaves_;
  std::string line_;
};

/// An array of objects, or with `lines` an object on each line.
class JsonRowsWriter final : public sql::ResultSink {
 public:
  JsonRowsWriter(Output& output, bool lines) : output_(output), lines_(lines) {}

  Status begin(const Fields& fields) override {
    fields_ = fields;
    return {};
  }

  Status write(std::span<const Column> columns, int64_t rows) override {
    std::string text;
    for (int64_t row = 0; row < rows; ++row) {
      if (!lines_) text += std::exchange(is_empty_, false) ? "[\n" : ",\n";
      JsonWriter json(text);
      engine::write_row(json, fields_, columns, row);
      if (lines_) text += '\n';
    }
    return output_.write(text);
  }

  Status end() override { return lines_ ? Status() : output_.write(is_empty_ ? "[]\n" : "\n]\n"); }

 private:
  Output& output_;
  bool lines_;
  bool is_empty_ = true;
  Fields fields_;
};

std::string choose_format(const ResultArguments& arguments) {
  if (!arguments.format.empty()) return arguments.format;
  const std::string name = ascii_lower(arguments.output);
  for (const auto* ending : {"csv", "json", "jsonl", "parquet"}) {
    if (name.ends_with(concat(".", ending))) return ending;
  }
  return "table";
}

std::unique_ptr<sql::ResultSink> text_writer(const ResultArguments& arguments, Output& output) {
  const std::string format = choose_format(arguments);
  if (format == "table") return std::make_unique<TableWriter>(output);
  if (format == "csv") return std::make_unique<CsvWriter>(output, arguments.raw_csv);
  return std::make_unique<JsonRowsWriter>(output, /*lines=*/format == "jsonl");
}

}  // namespace

Status check(const ResultArguments& arguments) {
  if (arguments.format != "parquet" || !arguments.output.empty()) return {};
  return invalid_argument("--format parquet needs a file: add -o FILE");
}

Status write_result(const ResultArguments& arguments,
                    const std::function<Status(sql::ResultSink&)>& as_text,
                    const std::function<Status(const std::string& path)>& as_parquet) {
  const auto write_text = [&](Output output) {
    TR_TRY(as_text(*text_writer(arguments, output)));
    return output.close();
  };
  if (arguments.output.empty()) return write_text(Output());
  return engine::replace_file(arguments.output, [&](const std::string& path) -> Status {
    if (choose_format(arguments) == "parquet") return as_parquet(path);
    TR_ASSIGN(auto file, create_output(path, IfExists::replace));
    return write_text(Output(std::move(file)));
  });
}

}  // namespace tailrace::cli
