#pragma once

#include "engine/engine.h"
#include "server/http.h"
#include "server/request_body.h"

namespace tailrace::server {

/// A POST route for images, meshes, tensors or video. docs/views.md describes them.
struct MediaRoute {
  std::string_view path;
  std::string_view content_type;
  Result<std::string> (*write)(engine::Engine&, const engine::MessageRef&, const RequestBody&);

  Result<std::string> answer(engine::Engine& engine, const Request& request) const;
};

/// Null if the path is none of theirs.
const MediaRoute* find_media_route(std::string_view path);

}  // namespace tailrace::server
