#pragma once

#include <boost/property_tree/ptree.hpp>

#include <string>

#include "tailrace/status.h"

namespace tailrace::views::robot {

/// Attributes are under the child "<xmlattr>".
using Element = boost::property_tree::ptree;

/// The document, whose children are its top elements. Reads no other file, and expands no entity
/// but XML's own.
Result<Element> parse_xml(std::string_view text);

}  // namespace tailrace::views::robot
