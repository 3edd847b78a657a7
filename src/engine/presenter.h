#pragma once

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <set>

#include "source/channel_table.h"
#include "tailrace/messages.h"

namespace tailrace::engine {

/// Shows the visitor of read_messages() those messages that it asked for.
class Presenter {
 public:
  using Visit = std::function<bool(const RawMessage&)>;

  Presenter(const Visit& visit, const ReadOptions& options)
      : visit_(visit),
        topics_(options.topics.begin(), options.topics.end()),
        times_{options.start.value_or(min_time), options.end.value_or(max_time)} {}

  bool wants(const std::string& topic, TimeRange log_times) const {
    return wants(topic) && log_times.overlaps(times_);
  }
  uint64_t count() const { return count_; }
  bool has_enough() const { return has_enough_; }

  /// `message` is a store::Row or an mcap::Message. Returns whether to go on.
  [[gnu::always_inline]] bool show(const source::Binding& binding, const auto& message,
                                   Bytes payload) {
    const Known& known = find(binding);
    const auto log_time = static_cast<Time>(message.log_time);
    if (known.channel == nullptr || !times_.contains(log_time)) return true;
    ++count_;
    if (visit_({*known.channel, log_time, static_cast<Time>(message.publish_time), message.sequence,
                known.is_static, payload})) {
      return true;
    }
    has_enough_ = true;
    return false;
  }

 private:
  struct Known {
    const source::Binding* binding = nullptr;
    const RawChannel* channel = nullptr;  ///< Null if it is not wanted.
    bool is_static = false;
  };

  bool wants(const std::string& topic) const { return topics_.empty() || topics_.contains(topic); }

  [[gnu::always_inline]] const Known& find(const source::Binding& binding) {
    constexpr size_t stride = std::bit_floor(sizeof binding);
    Known& recent = recent_[reinterpret_cast<uintptr_t>(&binding) / stride % recent_.size()];
    if (recent.binding != &binding) [[unlikely]] {
      recent = {&binding, describe(*binding.channel), binding.role() == mcap::Role::static_rows};
    }
    return recent;
  }

  [[gnu::noinline]] const RawChannel* describe(const source::MessageChannel& channel) {
    const auto [entry, is_new] = channels_.try_emplace(&channel);
    std::unique_ptr<RawChannel>& raw = entry->second;
    if (is_new && wants(channel.topic)) {
      const decode::Format& format = channel.format();
      raw = std::make_unique<RawChannel>(channel, channel.recording, format.schema_encoding,
                                         format.schema_data);
    }
    return raw.get();
  }

  const Visit& visit_;
  const std::set<std::string> topics_;
  const TimeRange times_;
  std::map<const source::MessageChannel*, std::unique_ptr<RawChannel>> channels_;
  std::array<Known, 1024> recent_;  ///< Spares most rows a search of `channels_`.
  uint64_t count_ = 0;
  bool has_enough_ = false;
};

}  // namespace tailrace::engine
