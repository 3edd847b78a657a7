#include "views/video_asset.h"

#include "types/file_formats.h"

namespace tailrace::views {
namespace {

Result<VideoIndex> read_index(const store::Latest& message, size_t room) {
  TR_ASSIGN(const Bytes file, Members(message, "a video file").blob("data"));
  if (!detail::looks_like_mp4(file)) return unsupported("data is not an MP4 file");
  constexpr size_t frame_bytes = sizeof(mp4::Sample) + sizeof(mp4::Frame);
  const auto max_frames = static_cast<uint32_t>(std::min<size_t>(room / frame_bytes, UINT32_MAX));
  Result<mp4::Index> index = mp4::read_index(file, max_frames);
  if (!index.ok()) return within("the MP4 file", index.status());
  index->samples.shrink_to_fit();
  index->frames.shrink_to_fit();
  return VideoIndex{message.time, *std::move(index)};
}

}  // namespace

View<VideoIndex> video_index(cache::Scope& scope, const MessageQuery& query) {
  return resolve_message<VideoIndex>(
      scope, {"video_index"}, query, Kind::video_asset,
      [&](cache::Scope&, const store::Latest& message) { return read_index(message, query.room); });
}

Result<store::Latest> video_file(cache::Scope& scope, const MessageQuery& query) {
  TR_ASSIGN(const auto message,
            scope.latest_at(query.store, {query.topic, query.timeline, query.at}));
  if (!message) return not_found("no video shows at that time");
  return archetypes::convert(*message, Kind::video_asset);
}

}  // namespace tailrace::views
