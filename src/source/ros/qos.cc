#include "source/ros/qos.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "mcap/side_channel.h"

namespace tailrace::source::ros {
namespace {

using Words = std::vector<std::string_view>;

/// Keys and values in turn. QoS holds only plain scalars, so this serves YAML's block style and its
/// flow style alike.
Words words_of(std::string_view yaml) {
  constexpr std::string_view separators = " \t\r\n-:,{}[]'\"";
  Words words;
  for (size_t start = yaml.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = yaml.find_first_of(separators, start);
    words.push_back(yaml.substr(start, end - start));
    start = yaml.find_first_not_of(separators, end);
  }
  return words;
}

/// `words` follow the key. Both 0 and the largest values stand for forever, in various releases.
Time read_lifespan(std::span<const std::string_view> words) {
  Time seconds = 0;
  Time nanos = 0;
  for (size_t i = 0; i + 1 < std::min<size_t>(words.size(), 4); i += 2) {
    const Time value = parse_integer<uint32_t>(words[i + 1]).value_or(UINT32_MAX);
    if (words[i] == "sec") seconds = value;
    if (words[i] == "nsec") nanos = value;
  }
  const Time lifespan = seconds * nanos_per_second + nanos;
  return lifespan == 0 || seconds >= INT32_MAX ? max_time : lifespan;
}

mcap::Carry read_qos(std::string_view qos) {
  const Words words = words_of(qos);
  uint64_t publishers = 0;
  uint64_t depth = 0;
  std::optional<Time> lifespan;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string_view value = words[i + 1];
    if (words[i] == "durability") {
      // rosbag2 records and plays a topic as latched only if all its publishers are.
      if (value != "1" && value != "transient_local") return {};
      ++publishers;
    } else if (words[i] == "depth") {
      // Most middlewares do not tell the recorder, which then writes 0.
      depth += std::max(parse_integer<uint32_t>(value).value_or(1), 1U);
    } else if (words[i] == "lifespan") {
      lifespan = std::max(lifespan.value_or(0), read_lifespan(std::span(words).subspan(i + 1)));
    }
  }
  if (publishers == 0) return {};
  if (lifespan == max_time) lifespan.reset();
  return {
      .latch = static_cast<uint32_t>(std::min<uint64_t>(std::max(depth, publishers), UINT32_MAX)),
      .max_age = lifespan};
}

struct Policy {
  std::string_view key;
  std::array<std::string_view, 6> names;  ///< By number, as in rmw's enums.
};

constexpr auto policies = std::to_array<Policy>({
    {"history", {"system_default", "keep_last", "keep_all", "unknown"}},
    {"reliability", {"system_default", "reliable", "best_effort", "unknown", "best_available"}},
    {"durability", {"system_default", "transient_local", "volatile", "unknown", "best_available"}},
    {"liveliness",
     {"system_default", "automatic", "manual_by_node", "manual_by_topic", "unknown",
      "best_available"}},
});

}  // namespace

mcap::Carry carry_of(std::string_view topic, const mcap::KeyValues& metadata) {
  // Each of its messages adds transforms, and converters often lose its QoS.
  if (topic == "tf_static" || topic.ends_with("/tf_static")) {
    return {.latch = UINT32_MAX};
  }
  if (const auto qos = metadata.find(mcap::qos_key); qos != metadata.end()) {
    return read_qos(qos->second);
  }
  const auto latching = metadata.find("latching");
  if (latching == metadata.end()) return {};
  return {.latch = latching->second == "1" || ascii_lower(latching->second) == "true" ? 1U : 0U};
}

std::string latched_qos() {
  // The numbers stand for keep_last, reliable, transient_local and automatic.
  constexpr std::string_view for_ever = ":\n    sec: 9223372036\n    nsec: 854775807\n";
  return concat("- history: 1\n  depth: 1\n  reliability: 1\n  durability: 1\n  deadline", for_ever,
                "  lifespan", for_ever, "  liveliness: 1\n  liveliness_lease_duration", for_ever,
                "  avoid_ros_namespace_conventions: false");
}

std::string number_policies(std::string_view qos) {
  const Words words = words_of(qos);
  std::string out;
  size_t copied = 0;
  for (size_t i = 1; i < words.size(); ++i) {
    const auto* const policy = std::ranges::find(policies, words[i - 1], &Policy::key);
    if (policy == policies.end()) continue;
    const auto* const name = std::ranges::find(policy->names, words[i]);
    if (name == policy->names.end()) continue;
    const size_t start = words[i].data() - qos.data();
    append(out, qos.substr(copied, start - copied), name - policy->names.begin());
    copied = start + words[i].size();
  }
  append(out, qos.substr(copied));
  return out;
}

}  // namespace tailrace::source::ros
