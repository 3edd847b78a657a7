#include "memory_chunk.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/type.h>

#include <algorithm>

namespace tailrace::test {
namespace {

const Fields& test_fields() {
  static const Fields fields = {arrow::field("a", arrow::int64()),
                                arrow::field("b", arrow::int64()),
                                arrow::field("c", arrow::int64())};
  return fields;
}

store::FieldNames names_in(const TestRow& row) {
  store::FieldNames names;
  for (const auto& [name, value] : row.values) names.push_back(name);
  return names;
}

Column column_of(std::span<const TestRow> rows, const std::string& field) {
  arrow::Int64Builder builder;
  for (const TestRow& row : rows) {
    std::ignore =
        row.values.contains(field) ? builder.Append(row.values.at(field)) : builder.AppendNull();
  }
  return (*builder.Finish())->data();
}

class TestChannel final : public store::Channel {
 public:
  TestChannel(const std::string& name, bool has_schema)
      : Channel(name, "", ""), has_schema_(has_schema) {}

  Result<std::optional<Fields>> fields() const override {
    return has_schema_ ? std::optional(test_fields()) : std::nullopt;
  }
  Result<store::ChunkPtr> pack(std::span<const store::Portion> /*portions*/,
                               store::Remnant /*remnant*/) const override {
    return unsupported("these chunks stand for those of a file");
  }

 private:
  bool has_schema_;
};

class TestRows final : public store::Rows {
 public:
  TestRows(std::vector<TestRow> rows, bool is_static, TestSource::Counts& counts)
      : source_(std::move(rows)), is_static_(is_static), counts_(counts) {
    std::ranges::sort(source_, {},
                      [](const TestRow& row) { return store::Rank{row.log_time, row.id}; });
    written_.reserve(source_.size());
    for (const TestRow& row : source_) {
      const auto* written = row.partial ? &written_.emplace_back(names_in(row)) : nullptr;
      rows_.push_back({.id = row.id, .log_time = row.log_time, .written = written});
    }
  }

  std::span<const store::Row> rows() const override { return rows_; }
  const Fields& fields() const override { return test_fields(); }

  Result<std::vector<std::optional<Time>>> times(std::string_view timeline) const override {
    std::vector<std::optional<Time>> times(source_.size());
    for (size_t i = 0; i < source_.size() && !is_static_; ++i) {
      if (timeline == "frame") times[i] = source_[i].frame;
      if (timeline == "log_time") times[i] = source_[i].log_time;
      if (timeline == "publish_time") times[i] = -source_[i].log_time;
    }
    return times;
  }

  Result<store::Decoded> decode(std::span<const int> wanted) const override {
    store::Decoded decoded;
    for (const int index : wanted) {
      ++counts_.decodes.at(index);
      decoded.columns.push_back(column_of(source_, fields()[index]->name()));
    }
    return decoded;
  }

  Result<store::DecodedRow> decode_row(size_t row) const override {
    store::DecodedRow decoded{fields()};
    for (const auto& field : fields()) {
      decoded.columns.push_back(column_of(std::span(source_).subspan(row, 1), field->name()));
    }
    return decoded;
  }

 private:
  std::vector<TestRow> source_;
  bool is_static_;
  TestSource::Counts& counts_;
  std::vector<store::FieldNames> written_;
  std::vector<store::Row> rows_;
};

class TestChunk final : public store::Chunk {
 public:
  TestChunk(store::ChunkInfo info, std::shared_ptr<store::Residency> residency,
            std::vector<TestRow> rows, TestSource::Counts& counts)
      : Chunk(std::move(info), std::move(residency)),
        rows_(std::make_shared<TestRows>(std::move(rows), is_static(), counts)),
        counts_(counts) {}

  Result<std::shared_ptr<const store::Rows>> load(store::Keep /*keep*/) const override {
    ++counts_.loads;
    counts_.on_read();
    return rows_;
  }
  Result<Fields> fields() const override {
    counts_.on_read();
    return test_fields();
  }

 private:
  std::shared_ptr<const store::Rows> rows_;
  TestSource::Counts& counts_;
};

}  // namespace

void TestSource::add(const std::string& topic, std::vector<TestRow> rows) {
  store::ChunkInfo info;
  for (const TestRow& row : rows) {
    widen(info.timelines, "log_time", TimelineKind::timestamp, {row.log_time, row.log_time});
    if (row.frame) widen(info.timelines, "frame", TimelineKind::sequence, {*row.frame, *row.frame});
  }
  apply(topic, std::move(info), std::move(rows));
}

void TestSource::add_static(const std::string& topic, TestRow row) {
  const store::FieldNames written = names_in(row);
  store::ChunkInfo info = store::describe_static(
      nullptr,
      {.id = row.id, .log_time = row.log_time, .written = row.partial ? &written : nullptr});
  apply(topic, std::move(info), {std::move(row)});
}

void TestSource::add(Clear clear) {
  std::ignore = stores.apply({.recording = {"test"}, .clears = {std::move(clear)}});
}

void TestSource::apply(const std::string& topic, store::ChunkInfo info, std::vector<TestRow> rows) {
  store::Update update{{"test"}};
  auto& channel = channels_[topic];
  if (!channel)
    channel = update.channels.emplace_back(std::make_shared<TestChannel>(topic, has_schemas));
  info.channel = channel;
  info.row_count = rows.size();
  update.chunks = {
      std::make_shared<TestChunk>(std::move(info), residency_, std::move(rows), counts)};
  std::ignore = stores.apply(update);
}

}  // namespace tailrace::test
