#include "views/robot/urdf.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "base/utf8.h"
#include "views/mesh.h"
#include "views/robot/xml.h"
#include "views/transforms/affine.h"

namespace tailrace::views::robot {
namespace {

using Materials = std::map<std::string, Color>;

/// Null if there is none, or no parent.
const Element* child(const Element* parent, const char* name) {
  return parent ? parent->get_child_optional(name).get_ptr() : nullptr;
}

std::vector<const Element*> children(const Element& parent, std::string_view name) {
  std::vector<const Element*> found;
  for (const auto& [tag, element] : parent) {
    if (tag == name) found.push_back(&element);
  }
  return found;
}

/// Empty if there is none.
std::string attribute(const Element* element, const char* name) {
  const Element* value = child(child(element, "<xmlattr>"), name);
  return value ? value->data() : "";
}

std::string frame_name(const std::string& name) {
  return name.starts_with('/') ? name.substr(1) : name;
}

/// Without `fallback`, the attribute is required.
template <size_t Count>
Result<std::array<double, Count>> numbers(const Element* element, const char* name,
                                          std::optional<std::array<double, Count>> fallback = {}) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::string text = attribute(element, name);
  size_t at = text.find_first_not_of(blanks);
  if (fallback && at == std::string::npos) return *fallback;
  std::array<double, Count> values{};
  size_t count = 0;
  for (; at != std::string::npos && count < Count; ++count) {
    const size_t end = std::min(text.find_first_of(blanks, at), text.size());
    const char* first = text.data() + at + (text[at] == '+' ? 1 : 0);
    const auto [last, error] = std::from_chars(first, text.data() + end, values[count]);
    if (error != std::errc() || last != text.data() + end || !std::isfinite(values[count])) break;
    at = text.find_first_not_of(blanks, end);
  }
  if (count == Count && at == std::string::npos) return values;
  return damaged(name, "=\"", printable(valid_utf8(text.substr(0, 80))), "\" is not ",
                 count_of(Count, "number"));
}

Result<double> number(const Element* element, const char* name,
                      std::optional<double> fallback = {}) {
  TR_ASSIGN(const auto values,
            fallback ? numbers<1>(element, name, {{*fallback}}) : numbers<1>(element, name));
  return values[0];
}

Result<Vector3> triple(const Element* element, const char* name,
                       std::optional<std::array<double, 3>> fallback = {}) {
  TR_ASSIGN(const auto values, numbers<3>(element, name, fallback));
  return Vector3{values[0], values[1], values[2]};
}

Result<Pose> read_origin(const Element* owner) {
  const Element* origin = child(owner, "origin");
  TR_ASSIGN(const Vector3 position, triple(origin, "xyz", {{0, 0, 0}}));
  TR_ASSIGN(const Vector3 angles, triple(origin, "rpy", {{0, 0, 0}}));
  if (attribute(origin, "quat_xyzw").empty())
    return Pose{position, transforms::from_roll_pitch_yaw(angles)};
  TR_ASSIGN(const auto parts, numbers<4>(origin, "quat_xyzw"));
  const auto rotation = transforms::normalized({parts[0], parts[1], parts[2], parts[3]});
  if (!rotation) return damaged("quat_xyzw is zero");
  return Pose{position, *rotation};
}

/// Nothing if it only has a name, or a texture.
Result<std::optional<Color>> read_color(const Element* material) {
  const Element* color = child(material, "color");
  if (color == nullptr) return std::nullopt;
  TR_ASSIGN(const auto parts, numbers<4>(color, "rgba"));
  return Color{to_color_level(parts[0]), to_color_level(parts[1]), to_color_level(parts[2]),
               to_color_level(parts[3])};
}

/// A visual may also define one for the others.
Materials read_materials(const Element& robot) {
  std::vector<const Element*> definitions = children(robot, "material");
  for (const Element* link : children(robot, "link")) {
    for (const Element* visual : children(*link, "visual"))
      definitions.push_back(child(visual, "material"));
  }
  Materials materials;
  for (const Element* material : definitions) {
    const std::string name = attribute(material, "name");
    const Result<std::optional<Color>> color = read_color(material);
    if (color.ok() && *color && !name.empty()) materials.emplace(name, **color);
  }
  return materials;
}

Result<decltype(Visual::geometry)> read_geometry(const Element* geometry) {
  using enum Primitive::Kind;
  if (const Element* shape = child(geometry, "box")) {
    TR_ASSIGN(const Vector3 size, triple(shape, "size"));
    return {Primitive{box, size}};
  }
  if (const Element* shape = child(geometry, "cylinder")) {
    TR_ASSIGN(const double radius, number(shape, "radius"));
    TR_ASSIGN(const double length, number(shape, "length"));
    return {Primitive{cylinder, {2 * radius, 2 * radius, length}}};
  }
  if (const Element* shape = child(geometry, "sphere")) {
    TR_ASSIGN(const double radius, number(shape, "radius"));
    return {Primitive{sphere, {2 * radius, 2 * radius, 2 * radius}}};
  }
  if (const Element* shape = child(geometry, "mesh")) {
    TR_ASSIGN(const Vector3 scale, triple(shape, "scale", {{1, 1, 1}}));
    return {MeshFile{attribute(shape, "filename"), scale}};
  }
  return unsupported("a visual has no box, cylinder, sphere or mesh");
}

Status read_visuals(const Element& element, const Materials& materials, Link& link) {
  for (const Element* each : children(element, "visual")) {
    Visual& visual = link.visuals.emplace_back();
    TR_ASSIGN(visual.origin, read_origin(each));
    TR_ASSIGN(visual.geometry, read_geometry(child(each, "geometry")));
    const Element* material = child(each, "material");
    TR_ASSIGN(visual.color, read_color(material));
    const auto named = materials.find(attribute(material, "name"));
    if (!visual.color && named != materials.end()) visual.color = named->second;
  }
  return {};
}

Status read_motion(const Element* element, Joint& joint) {
  TR_ASSIGN(joint.origin, read_origin(element));
  const std::string type = attribute(element, "type");
  if (type == "fixed" || type == "floating" || type == "planar") return {};
  if (type != "revolute" && type != "continuous" && type != "prismatic")
    return unsupported("it has the unknown type \"", printable(type), '"');
  joint.motion = type == "prismatic" ? Motion::slides : Motion::turns;

  TR_ASSIGN(const Vector3 axis, triple(child(element, "axis"), "xyz", {{1, 0, 0}}));
  const double length = std::hypot(axis.x, axis.y, axis.z);
  if (!std::isnormal(length)) return damaged("its axis is zero");
  joint.axis = {axis.x / length, axis.y / length, axis.z / length};
  if (const Element* mimic = child(element, "mimic")) {
    TR_ASSIGN(const double multiplier, number(mimic, "multiplier", 1));
    TR_ASSIGN(const double offset, number(mimic, "offset", 0));
    // Every joint that follows this one gets a copy of the name.
    constexpr size_t longest_name = 1024;
    const std::string leader = attribute(mimic, "joint");
    if (leader.size() > longest_name)
      return unsupported("the name of the joint that it mimics is over ", longest_name, " bytes");
    joint.mimic = {leader, multiplier, offset};
  }
  return {};
}

/// Makes each mimic joint follow the one at the end of its chain.
void shorten_mimics(std::vector<Joint>& joints) {
  constexpr int longest_chain = 16;
  std::map<std::string, Mimic> declared;
  for (const Joint& joint : joints) {
    if (joint.mimic) declared.emplace(joint.name, *joint.mimic);
  }
  for (Joint& joint : joints) {
    if (!joint.mimic) continue;
    Mimic& own = *joint.mimic;
    for (int length = 0; length < longest_chain && declared.contains(own.joint); ++length) {
      const Mimic& next = declared.at(own.joint);
      own = {next.joint, own.multiplier * next.multiplier,
             own.multiplier * next.offset + own.offset};
    }
    if (declared.contains(own.joint))
      joint.fault = damaged("the joint \"", printable(joint.name), "\" mimics others in a cycle");
  }
}

Status named_fault(std::string_view kind, std::string_view name, const Status& status) {
  return status.ok() ? status : within(concat(kind, " \"", printable(name), '"'), status);
}

}  // namespace

Pose Joint::pose_at(double position) const {
  Pose moved;
  if (motion == Motion::slides)
    moved.position = {axis.x * position, axis.y * position, axis.z * position};
  if (motion == Motion::turns)
    moved.orientation = transforms::rotation_about(axis, position).value_or(Quaternion());
  return transforms::compose(origin, moved);
}

size_t Robot::held_bytes() const {
  size_t total = heap_bytes(links, joints);
  for (const Joint& joint : joints) {
    total += heap_bytes(joint.name, joint.parent, joint.child);
    if (joint.mimic) total += heap_bytes(joint.mimic->joint);
  }
  for (const Link& link : links) {
    total += heap_bytes(link.name, link.visuals);
    for (const Visual& visual : link.visuals) {
      if (const auto* file = std::get_if<MeshFile>(&visual.geometry))
        total += heap_bytes(file->address);
    }
  }
  return total;
}

Result<Robot> parse_urdf(std::string_view text) {
  TR_ASSIGN(const Element document, parse_xml(text));
  const Element* root = child(&document, "robot");
  if (root == nullptr) return unsupported("it has no <robot> element");
  if (std::ranges::any_of(*root, [](const auto& each) { return each.first.starts_with("xacro:"); }))
    return unsupported("it has macros; expand them with xacro first");

  Robot robot;
  const Materials materials = read_materials(*root);
  for (const Element* element : children(*root, "link")) {
    Link& link = robot.links.emplace_back(frame_name(attribute(element, "name")));
    if (link.name.empty()) return damaged("a link has no name");
    link.fault = named_fault("the link", link.name, read_visuals(*element, materials, link));
  }
  std::ranges::sort(robot.links, {}, &Link::name);
  if (const auto twice = std::ranges::adjacent_find(robot.links, {}, &Link::name);
      twice != robot.links.end()) {
    return damaged("two links are named \"", printable(twice->name), '"');
  }
  for (const Element* element : children(*root, "joint")) {
    Joint& joint = robot.joints.emplace_back(
        attribute(element, "name"), frame_name(attribute(child(element, "parent"), "link")),
        frame_name(attribute(child(element, "child"), "link")));
    if (joint.parent.empty() || joint.child.empty())
      return damaged("the joint \"", printable(joint.name), "\" lacks a parent or a child link");
    joint.fault = named_fault("the joint", joint.name, read_motion(element, joint));
  }
  shorten_mimics(robot.joints);
  return robot;
}

}  // namespace tailrace::views::robot
