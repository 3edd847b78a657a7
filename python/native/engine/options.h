#pragma once

#include <functional>

#include "native/arguments.h"
#include "tailrace/database.h"

// `arguments` are those of the Python method, by name.

namespace tailrace::python {

/// What the timeline's values mean for a topic and a recording, of which "" stands for any.
using FindKind = std::function<Result<TimelineKind>(
    const std::string& timeline, const std::string& topic, const std::string& recording)>;

Result<TimelineKind> find_kind(const std::vector<Store>& stores, const std::string& timeline,
                               const std::string& topic, const std::string& recording);

/// None is the empty text, which is refused in its turn, since it would choose everything.
std::string optional_name(const nb::dict& arguments, const char* name);

OpenOptions open_options(const nb::dict& arguments);
SubscribeOptions subscribe_options(const nb::dict& arguments);
AtOptions at_options(const nb::dict& arguments, const FindKind& find);
RangeOptions range_options(const nb::dict& arguments, const FindKind& find);
HistogramOptions histogram_options(const nb::dict& arguments, const FindKind& find);
DropOptions drop_options(const nb::dict& arguments, const FindKind& find);

}  // namespace tailrace::python
