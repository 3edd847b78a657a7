tailrace_layer(views
  SOURCES assimp_scene.cc compressed_pixels.cc distribution.cc gltf.cc image.cc mesh.cc message.cc
          model.cc primitives.cc raw_pixels.cc scene_meshes.cc series.cc tensor.cc video_asset.cc
          video_stream.cc timelines.cc
          fix.cc log_format.cc log_lines.cc pieces.cc text_log.cc track.cc track_line.cc
          word_search.cc
          state_bucket.cc states.cc tiling.cc
          cells.cc keyed_topic.cc texture.cc
          scene/clouds.cc scene/describe.cc scene/drawing.cc scene/entities.cc scene/geometry.cc
          scene/grids.cc scene/markers.cc scene/packed.cc scene/parts.cc scene/poses.cc
          scene/rerun.cc scene/scene.cc
          robot/description.cc robot/links.cc robot/model_files.cc robot/packages.cc robot/urdf.cc
          robot/xml.cc
          transforms/affine.cc transforms/bracket.cc transforms/edges.cc transforms/last_samples.cc
          transforms/samples.cc transforms/sources.cc transforms/track.cc transforms/transforms.cc
  USES tailrace::archetypes tailrace::cache tailrace::types
  HIDES external::boost external::png external::turbojpeg external::webpdecoder simdjson::simdjson)
tailrace_load_on_use(tailrace_views assimp assimp_scene.cc)
