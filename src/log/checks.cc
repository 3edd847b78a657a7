#include "log/checks.h"

#include "base/errors.h"
#include "base/utf8.h"
#include "mcap/profile.h"
#include "mcap/writer.h"

namespace tailrace::detail {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t min_file_bytes = 4096;

Status check_unreserved(std::string_view what, std::string_view name) {
  TR_TRY(check_name(what, name));
  if (!name.starts_with(mcap::reserved_key_prefix)) return {};
  return invalid_argument("the ", what, " ", printable(name), " starts with ",
                          mcap::reserved_key_prefix, ", which is reserved");
}

Status check_positive(std::string_view option, std::optional<std::chrono::nanoseconds> duration) {
  if (!duration || *duration > 0ns) return {};
  return invalid_argument(option, " must be above zero");
}

Status check_file_bytes(std::string_view option, std::optional<uint64_t> bytes) {
  if (!bytes || *bytes >= min_file_bytes) return {};
  return invalid_argument(option, " must be at least ", min_file_bytes, ", not ", *bytes);
}

Status check_schema(const ChannelOptions& options) {
  const Schema& schema = options.schema;
  if (schema == Schema()) return {};
  TR_TRY(check_name("schema's encoding", schema.encoding));
  if (options.encoding.empty() && schema.encoding != "jsonschema") {
    return invalid_argument("a channel with a ", printable(schema.encoding),
                            " schema needs the encoding of its messages too");
  }
  return {};
}

}  // namespace

Status check_name(std::string_view what, std::string_view name) {
  if (name.empty()) return invalid_argument("the ", what, " is empty");
  if (!is_utf8(name)) {
    return invalid_argument("the ", what, " '", printable(name), "' is not valid UTF-8");
  }
  return {};
}

Status check_topic(std::string_view topic) {
  TR_TRY(check_name("topic", topic));
  if (!topic.starts_with(mcap::reserved_topic_prefix)) return {};
  return invalid_argument("the topic ", printable(topic), " is under ", mcap::reserved_topic_prefix,
                          ", which is reserved");
}

Status check(const ChannelOptions& options) {
  if (!options.encoding.empty()) TR_TRY(check_name("encoding", options.encoding));
  TR_TRY(check_schema(options));
  for (const auto& [key, value] : options.metadata) TR_TRY(check_unreserved("metadata key", key));
  TR_TRY(check_positive("max_age", options.max_age));
  TR_TRY(check_positive("repeat_every", options.repeat_every));
  if (int{options.is_static} + int{options.latch > 0} + int{options.video} > 1) {
    return invalid_argument("a channel is only one of static, latched and video");
  }
  if (options.max_age && options.latch == 0 && !options.video) {
    return invalid_argument("max_age needs a latched or video channel");
  }
  return {};
}

Status check(const SinkOptions& options) {
  for (const std::string& pattern : options.topics) TR_TRY(check_name("topic pattern", pattern));
  for (const std::string& pattern : options.exclude) TR_TRY(check_name("topic pattern", pattern));
  return {};
}

Status check(const FileOptions& options) {
  if (options.chunk_bytes == 0 || options.chunk_bytes > mcap::max_record_size / 4) {
    return invalid_argument("chunk_bytes must be from 1 to ", mcap::max_record_size / 4);
  }
  TR_TRY(check_positive("sync_interval", options.sync_interval));
  TR_TRY(check_positive("rotate_every", options.rotate_every));
  TR_TRY(check_file_bytes("rotate_size", options.rotate_size));
  TR_TRY(check_file_bytes("keep_bytes", options.keep_bytes));
  if (options.keep == 0U) return invalid_argument("keep must be at least 1");
  if (options.keep_bytes && options.rotate_size > options.keep_bytes) {
    return invalid_argument("rotate_size must not be above keep_bytes");
  }
  if (options.prune_earlier_runs && !options.keep && !options.keep_bytes) {
    return invalid_argument("prune_earlier_runs needs keep or keep_bytes");
  }
  return {};
}

Status check(const Attachment& attachment) {
  TR_TRY(check_unreserved("attachment's name", attachment.name));
  if (!attachment.media_type.empty()) TR_TRY(check_name("media type", attachment.media_type));
  if (attachment.data.size() <= mcap::max_payload_size) return {};
  return invalid_argument("the attachment ", printable(attachment.name), " is above the limit of ",
                          mcap::max_payload_size, " bytes");
}

Status check(const Metadata& metadata) {
  TR_TRY(check_unreserved("metadata's name", metadata.name));
  for (const auto& [key, value] : metadata.values) TR_TRY(check_name("metadata key", key));
  return {};
}

Status repair(RecordingOptions& options) {
  const size_t ring_bytes = std::clamp(options.ring_bytes, size_t{1} << 12, size_t{1} << 30);
  const auto interval = std::clamp<std::chrono::milliseconds>(options.flush_interval, 1ms, 24h);
  const bool ring_is_wrong = std::exchange(options.ring_bytes, ring_bytes) != ring_bytes;
  const bool interval_is_wrong = std::exchange(options.flush_interval, interval) != interval;
  if (ring_is_wrong) return invalid_argument("ring_bytes must be from 4 KiB to 1 GiB");
  if (interval_is_wrong) return invalid_argument("flush_interval must be from 1 ms to a day");
  return {};
}

}  // namespace tailrace::detail
