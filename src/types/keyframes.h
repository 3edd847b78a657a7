#pragma once

#include "base/bytes.h"

// Whether a decoder can start at a frame. Each stops at the first picture's header, and takes any
// bytes.

namespace tailrace::detail {

bool is_h264_keyframe(Bytes frame);  ///< An IDR picture.
bool is_h265_keyframe(Bytes frame);  ///< An IRAP picture: IDR, CRA or BLA.
bool is_vp9_keyframe(Bytes frame);
bool is_av1_keyframe(Bytes temporal_unit);

/// Whether it starts with a start code, and not, as in an MP4 file, with a length.
bool is_annex_b(Bytes frame);

}  // namespace tailrace::detail
