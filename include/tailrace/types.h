#pragma once

// The built-in message types. Each is an aggregate, made for designated initialisers:
//
//     camera.log(Image{.width = 640, .height = 480, .encoding = "rgb8", .data = bytes_of(pixels)});
//
// Spans and string views are borrowed until the log call returns. A `timestamp_ns` is when the data
// was measured, and by default the log time. A `frame_id` names a frame of Transform3D.

#include "tailrace/types/basic.h"
#include "tailrace/types/geometry.h"
#include "tailrace/types/image.h"
#include "tailrace/types/scene.h"
#include "tailrace/types/spatial.h"
#include "tailrace/types/video.h"
