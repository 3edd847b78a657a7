#include "live_store.h"

#include <stdexcept>

#include "mcap/profile.h"

namespace tailrace::test {
namespace {

void check(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

}  // namespace

LiveStore::LiveStore(size_t limit, const Hub& hub)
    : residency(std::make_shared<store::Residency>(limit)),
      stores(hub),
      sink_({residency, std::make_shared<Problems>()},
            [this](const store::Update& update) { return stores.apply(update); }) {
  check(stores.apply({{"test"}}));
}

void LiveStore::declare(const std::string& topic, Schema schema, uint32_t latch) {
  declared_[topic] = {std::move(schema), latch};
}

RowId LiveStore::write(const std::string& topic, const LiveRow& row) {
  const auto [entry, is_new] = channels_.try_emplace({topic, row.is_static});
  auto& [info, sequence] = entry->second;
  if (is_new) {
    const auto& [schema, latch] = declared_[topic];
    // A writer for each channel, so that rows of one order still differ in their ids.
    info = {1, topic, "json", schema, {}, row.is_static, latch, false, {"test"}, channels_.size()};
  }
  const TimelineValue frame{"frame", TimelineKind::sequence, row.frame.value_or(0)};
  const RowId id{row.order.value_or(++last_order_), info.writer, sequence++};
  check(sink_.write({&info,
                     id.position,
                     row.time,
                     row.time,
                     {&frame, row.frame ? 1U : 0U},
                     to_bytes(row.json),
                     row.fields,
                     false,
                     id.order,
                     row.key}));
  return id;
}

void LiveStore::flush() { check(sink_.flush()); }

void LiveStore::log(const std::string& topic, Time time, int64_t value, bool is_static) {
  write(topic, {.json = concat(R"({"a":)", value, "}"), .time = time, .is_static = is_static});
  flush();
}

RowId LiveStore::clear(const std::string& topic, bool recursive, const LiveRow& stamp) {
  const auto spell = [](bool flag) { return flag ? "true" : "false"; };
  const std::string json = concat(R"({"topic":")", topic, R"(","recursive":)", spell(recursive),
                                  R"(,"static":)", spell(stamp.is_static), "}");
  const RowId id =
      write(std::string(mcap::clears_topic), {json, stamp.time, stamp.frame, stamp.order});
  flush();
  return id;
}

void LiveStore::change(const std::function<void(store::Editor&)>& edit) {
  check(stores.change("test", [&](store::Editor& editor) {
    edit(editor);
    return Status();
  }));
}

}  // namespace tailrace::test
