tailrace_layer(views
  SOURCES assimp_scene.cc compressed_pixels.cc distribution.cc gltf.cc image.cc mesh.cc message.cc
          model.cc primitives.cc raw_pixels.cc scene_meshes.cc series.cc tensor.cc video_asset.cc
          video_stream.cc
  USES tailrace::archetypes tailrace::cache tailrace::types)
target_link_libraries(tailrace_views PRIVATE
  external::png external::turbojpeg external::webpdecoder simdjson::simdjson ${CMAKE_DL_LIBS})

# assimp is not linked, but loaded on first use.
target_include_directories(tailrace_views SYSTEM PRIVATE "${TAILRACE_assimp_INCLUDE_DIR}")
file(REAL_PATH "${TAILRACE_assimp_LIBRARY}" assimp_file)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" assimp_file "${assimp_file}")
set_source_files_properties(assimp_scene.cc PROPERTIES
  COMPILE_DEFINITIONS TAILRACE_ASSIMP_PATH="${assimp_file}")
