#include "engine/merge.h"

#include <filesystem>
#include <functional>

#include "base/errors.h"
#include "base/stop.h"
#include "engine/merge/bag_metadata.h"
#include "engine/merge/carry.h"
#include "engine/merge/extras.h"
#include "engine/merge/repeats.h"
#include "engine/merge/row_packer.h"
#include "engine/merge/write.h"
#include "engine/replace_file.h"
#include "engine/time_merge.h"
#include "mcap/side_channel.h"

namespace tailrace::engine {
namespace {

namespace fs = std::filesystem;
using namespace merging;

class Merger {
 public:
  Merger(const Input& input, std::string profile, const MergeOptions& options, Progress& progress)
      : input_(input), profile_(std::move(profile)), options_(options), progress_(progress) {}

  /// Decides what is carried and what is dropped.
  Status plan() {
    const TimeRange span = log_times_of(input_.chunks());
    times_ = {options_.start.within(span), options_.end.within(span)};
    if (times_.empty()) {
      return invalid_argument("--start is after --end: they are ", format_timestamp(times_.min),
                              " and ", format_timestamp(times_.max),
                              "; only +90s counts from the start");
    }
    if (options_.drop_repeats) {
      progress_.begin("Finding repeats");
      TR_ASSIGN(repeats_, find_repeats(input_, options_.stop));
    }
    progress_.begin("Finding what to carry");
    TR_ASSIGN(carried_, find_carried(input_, times_, repeats_, options_.stop));
    return {};
  }

  Status write_file(const std::string& path) {
    TR_ASSIGN(auto file, create_output(path, IfExists::replace));
    TR_ASSIGN(auto writer,
              mcap::ProfileWriter::open(
                  std::move(file), {.compression = options_.compression, .profile = profile_}));
    TR_TRY(write_extras(input_, writer));
    TR_TRY(write_rows(writer));
    for (const OutputChannel& channel : input_.channels()) {
      if (!channel.wanted || channel.names_topics() || written_.contains(&channel.spec)) continue;
      TR_TRY(writer.add(channel.spec));
    }
    return writer.close(mcap::Sync::yes);
  }

  Status write_folder(const fs::path& folder, const std::string& name) {
    // As rosbag2 names a bag's first file.
    const std::string file_name = name + "_0.mcap";
    TR_TRY(write_file(folder / file_name));
    if (profile_ != mcap::ros2_profile) return {};
    return write_bag_metadata(folder, file_name);
  }

  const MergeReport& report() const { return report_; }

 private:
  Status write_rows(mcap::ProfileWriter& writer) {
    std::vector<store::ChunkPtr> chunks;
    for (const ChunkPtr& chunk : input_.chunks()) {
      if (!input_.wants(*chunk)) continue;
      const TimeRange times = log_times_of(*chunk);
      report_.source_times.include(times);
      if (times.overlaps(times_) || carried_.chunk_ids.contains(chunk->id())) {
        chunks.push_back(chunk);
      }
    }
    TR_TRY(write_late_stamped(chunks, writer));
    progress_.begin("Merging", chunks.size());
    const auto pack = [this](const store::ChunkPtr& chunk, RankSorter& sorter) {
      ++progress_.done;
      return pack_rows(dynamic_cast<const source::MessageChunk&>(*chunk), sorter);
    };
    return merge_by_time(std::move(chunks), pack, [&](Bytes item) {
      TR_TRY(check_running(options_.stop));
      return write(item, times_.min, writer);
    });
  }

  /// Carried rows that are stamped after the clip go first, since their times would put them last.
  Status write_late_stamped(const std::vector<store::ChunkPtr>& chunks,
                            mcap::ProfileWriter& writer) {
    const Time start = std::max({times_.min, report_.source_times.min, Time{0}});
    for (const store::ChunkPtr& chunk : chunks) {
      if (!carried_.chunk_ids.contains(chunk->id()) || log_times_of(*chunk).max <= times_.max)
        continue;
      TR_ASSIGN(const auto messages,
                input_.load(dynamic_cast<const source::MessageChunk&>(*chunk)));
      for (const source::StoredMessage& message : messages.all) {
        if (message.row.log_time <= times_.max ||
            !carried_.identities.contains(identity_of(message)))
          continue;
        TR_TRY(write(packer_.pack(message, input_.channel_of(message).spec), start, writer));
      }
    }
    return {};
  }

  /// A row from outside the clip becomes a copy at `start`.
  Status write(Bytes item, Time start, mcap::ProfileWriter& writer) {
    mcap::Row row = packer_.unpack(item);
    if (!times_.contains(row.log_time)) row.copied_at = start;
    ++report_.messages;
    written_.insert(row.channel);
    return writer.write(row);
  }

  Status pack_rows(const source::MessageChunk& chunk, RankSorter& sorter) {
    TR_TRY(check_running(options_.stop));
    TR_ASSIGN(const auto messages, input_.load(chunk));
    for (const source::StoredMessage& message : messages.all) {
      const mcap::Identity identity = identity_of(message);
      const bool belongs =
          times_.contains(message.row.log_time)
              ? input_.wants(message) && !repeats_.contains(identity)
              : message.row.log_time < times_.min && carried_.identities.contains(identity);
      if (!belongs) continue;
      TR_TRY(
          sorter.add(message.row.rank(), packer_.pack(message, input_.channel_of(message).spec)));
    }
    return {};
  }

  const Input& input_;
  const std::string profile_;
  const MergeOptions& options_;
  Progress& progress_;
  TimeRange times_;
  mcap::IdentitySet repeats_;
  Carried carried_;
  RowPacker packer_;
  std::set<const mcap::ChannelSpec*> written_;
  MergeReport report_;
};

Result<bool> names_folder(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) return os_error("cannot create", path, error);
  return fs::exists(status) ? fs::is_directory(status) : !path.has_extension();
}

Status check_output(const source::Sources& sources, const std::string& output, bool is_folder) {
  if (output.empty() || output == "-") return invalid_argument("the output must be a path");
  return is_folder ? check_free_for_folder(output) : check_not_in_sources(output, sources.paths());
}

}  // namespace

Result<MergeReport> merging::write_file(const Input& input, std::string profile,
                                        const MergeOptions& options, Progress& progress) {
  Merger merger(input, std::move(profile), options, progress);
  TR_TRY(merger.plan());
  TR_TRY(replace_file(options.output, std::bind_front(&Merger::write_file, &merger)));
  return merger.report();
}

Result<MergeReport> merge(source::Sources& sources, const MergeOptions& options,
                          Progress& progress) {
  TR_ASSIGN(const bool is_folder, names_folder(options.output));
  TR_TRY(check_output(sources, options.output, is_folder));
  TR_ASSIGN(const Input input, Input::read(sources, options.topics, options.stop));
  Merger merger(input, input.profile(), options, progress);
  TR_TRY(merger.plan());
  TR_TRY(is_folder ? create_folder(options.output, std::bind_front(&Merger::write_folder, &merger))
                   : replace_file(options.output, std::bind_front(&Merger::write_file, &merger)));
  return merger.report();
}

}  // namespace tailrace::engine
