#pragma once

#include <deque>
#include <string>

#include "live/client/client.h"

namespace tailrace::source {

/// A receiver that writes files. Those need their profile first, and that depends on the channels,
/// so it holds back what comes before the first row.
class StoringReceiver : public live::Receiver {
 public:
  Status on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& recording) final;
  Status on_row(const mcap::Row& row) final;
  Status on_attachment(Attachment&& attachment) final;
  Status on_metadata(Metadata&& metadata) final;

 protected:
  bool has_channels() const { return !channels_.empty(); }
  /// Calls open(), unless that has been done.
  Status begin();

 private:
  /// The profile is a ROS one if all the channels so far are of that ROS.
  virtual Status open(const std::string& profile, const RecordingInfo& first) = 0;
  /// In the order of their numbers, each with the metadata that the profile asks for.
  virtual Status store(const mcap::ChannelSpec& spec, const RecordingInfo& recording) = 0;
  virtual Status store(const mcap::Row& row) = 0;
  virtual Status store(Attachment attachment) = 0;
  virtual Status store(Metadata metadata) = 0;

  Status store_channel(size_t index);

  std::string profile_;  ///< Empty until it has begun.
  std::deque<std::pair<mcap::ChannelSpec, RecordingInfo>> channels_;
};

}  // namespace tailrace::source
