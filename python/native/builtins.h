#pragma once

#include <variant>

#include "native/loans.h"
#include "tailrace/types.h"

namespace tailrace::python {

using Builtin = std::variant<Scalars, TextLog, Tensor, Image, EncodedImage, Pinhole, Transform3D,
                             Points3D, GpsFix, Lines, Boxes, Mesh3D, Asset3D, CompressedVideo,
                             AssetVideo, VideoFrameReference>;

/// Makes the C++ struct for an instance of a class in _messages.py, with views into `loans`.
using BuiltinReader = void (*)(nb::handle message, Loans& loans, Builtin& out);

/// For the class of this name, which must be one of them.
BuiltinReader builtin_reader(std::string_view name);

}  // namespace tailrace::python
