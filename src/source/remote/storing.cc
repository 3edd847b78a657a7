#include "source/remote/storing.h"

#include <algorithm>

#include "base/errors.h"
#include "mcap/side_channel.h"
#include "source/ros/qos.h"

namespace tailrace::source {

Status StoringReceiver::begin() {
  if (!profile_.empty()) return {};
  const auto all_are = [this](std::string_view encoding) {
    return has_channels() && std::ranges::all_of(channels_, [&](const auto& channel) {
             return channel.first.message_encoding == encoding;
           });
  };
  profile_ = mcap::profile_name;
  if (all_are("cdr")) profile_ = mcap::ros2_profile;
  if (all_are("ros1")) profile_ = mcap::ros1_profile;
  TR_TRY(open(profile_, has_channels() ? channels_.front().second : RecordingInfo()));
  for (size_t index = 0; index < channels_.size(); ++index) TR_TRY(store_channel(index));
  return {};
}

Status StoringReceiver::store_channel(size_t index) {
  auto& [spec, recording] = channels_[index];
  const bool is_latched = spec.carry.latch > 0 || spec.role == mcap::Role::static_rows;
  if (profile_ == mcap::ros2_profile) {
    spec.metadata.emplace(mcap::qos_key, is_latched ? ros::latched_qos() : "");
  } else if (profile_ == mcap::ros1_profile && is_latched) {
    spec.metadata.emplace("latching", "true");
  }
  return store(spec, recording);
}

Status StoringReceiver::on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& recording) {
  channels_.emplace_back(spec, recording);
  return profile_.empty() ? Status() : store_channel(channels_.size() - 1);
}

Status StoringReceiver::on_row(const mcap::Row& row) {
  TR_TRY(begin());
  mcap::Row own = row;
  own.channel = &channels_[row.channel->number - 1].first;
  return store(own);
}

Status StoringReceiver::on_attachment(Attachment&& attachment) {
  TR_TRY(begin());
  return store(std::move(attachment));
}

Status StoringReceiver::on_metadata(Metadata&& metadata) {
  TR_TRY(begin());
  return store(std::move(metadata));
}

}  // namespace tailrace::source
