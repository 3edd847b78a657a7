#include "engine/engine.h"

namespace tailrace::engine {

template <typename View>
auto Engine::ask(const MessageRef& message, const View& view) {
  cache::Scope asking = scope(message.stop);
  const auto& [recording, topic] = message.topic;
  const Result<cache::StoreId> store = asking.find_store(recording, topic, message.timeline);
  using Answer = std::invoke_result_t<View, cache::Scope&, const views::MessageQuery&>;
  if (const Status open = check_open(); !open.ok()) return Answer(open);
  if (!store.ok()) return Answer(store.status());
  const size_t room = context_.residency->budget().room_for_answers();
  return view(asking, views::MessageQuery{*store, topic, message.timeline, message.at, room});
}

views::View<views::DecodedImage> Engine::image(const MessageRef& message) {
  return ask(message, views::image);
}

views::View<views::Distributions> Engine::image_statistics(const MessageRef& message) {
  return ask(message, views::image_statistics);
}

Result<std::vector<views::MeshEntity>> Engine::meshes(const MessageRef& message,
                                                      const std::optional<std::string>& entity) {
  return ask(message, [&](cache::Scope& asking, const views::MessageQuery& query) {
    return views::scene_meshes(asking, query, entity);
  });
}

views::View<views::TensorSlice> Engine::tensor_slice(const MessageRef& message,
                                                     const views::SliceChoice& choice) {
  return ask(message, [&](cache::Scope& asking, const views::MessageQuery& query) {
    return views::tensor_slice(asking, query, choice);
  });
}

views::View<views::Distributions> Engine::tensor_statistics(const MessageRef& message) {
  return ask(message, views::tensor_statistics);
}

Result<VideoAsset> Engine::video_asset(const MessageRef& message, bool with_file) {
  return ask(message,
             [&](cache::Scope& asking, const views::MessageQuery& query) -> Result<VideoAsset> {
               VideoAsset asset;
               TR_ASSIGN(asset.index, views::video_index(asking, query));
               if (!with_file) return asset;
               TR_ASSIGN(asset.file, views::video_file(asking, query));
               return asset;
             });
}

Result<VideoStream> Engine::video_stream(const MessageRef& message, std::optional<Time> after) {
  return ask(message,
             [&](cache::Scope& asking, const views::MessageQuery& query) -> Result<VideoStream> {
               VideoStream stream;
               TR_ASSIGN(stream.run, views::video_run(asking, query));
               if (!stream.run) return stream;
               TR_ASSIGN(stream.frames, views::read_frames(asking, query, *stream.run, after));
               return stream;
             });
}

}  // namespace tailrace::engine
