#include "views/robot/xml.h"

#include <boost/property_tree/xml_parser.hpp>

#include <sstream>

#include "base/errors.h"

namespace tailrace::views::robot {
namespace {

constexpr int deepest = 64;
constexpr size_t npos = std::string_view::npos;

/// The place of the '>' that ends the start tag at `start`.
size_t end_of_tag(std::string_view text, size_t start) {
  size_t at = text.find_first_of(" \t\r\n/>?", start);
  while ((at = text.find_first_of("=>", at)) != npos && text[at] == '=') {
    at = text.find_first_not_of(" \t\r\n", at + 1);
    if (at != npos && (text[at] == '"' || text[at] == '\'')) at = text.find(text[at], at + 1);
  }
  return at;
}

/// The parser recurses for each level. This skips what it skips, so that no level can hide.
Status check_depth(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; (at = text.find('<', at)) != npos;) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<!--")) {
      at = text.find("-->", at + 4);
    } else if (rest.starts_with("<![CDATA[")) {
      at = text.find("]]>", at + 9);
    } else if (rest.starts_with("<?")) {
      at = text.find("?>", at + 2);
    } else if (rest.starts_with("<!")) {
      at = text.find_first_of("[>", at);
      if (at != npos && text[at] == '[') return unsupported("its DOCTYPE has declarations");
    } else if (rest.starts_with("</")) {
      at = text.find('>', at);
      depth = std::max(depth - 1, 0);
    } else {
      at = end_of_tag(text, at);
      if (at != npos && text[at - 1] != '/' && ++depth > deepest)
        return unsupported("its elements are nested more than ", deepest, " deep");
    }
  }
  return {};
}

}  // namespace

Result<Element> parse_xml(std::string_view text) {
  namespace xml = boost::property_tree::xml_parser;
  TR_TRY(check_depth(text));
  std::istringstream stream{std::string(text)};
  Element document;
  try {
    xml::read_xml(stream, document, xml::no_comments | xml::trim_whitespace);
  } catch (const xml::xml_parser_error& error) {
    return damaged("it is not XML: ", error.message(), " on line ", error.line());
  }
  return document;
}

}  // namespace tailrace::views::robot
