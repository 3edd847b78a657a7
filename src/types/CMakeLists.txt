tailrace_layer(types
  SOURCES basic.cc checks.cc columns.cc descriptor.cc file_formats.cc image.cc keyframes.cc mp4.cc
          mp4_codec.cc mp4_samples.cc scene.cc spatial.cc video.cc
  USES tailrace::base)
