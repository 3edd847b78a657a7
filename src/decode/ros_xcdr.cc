#include "decode/ros_xcdr.h"

#include <arrow/type.h>

namespace tailrace::decode::ros {
namespace {

using xcdr::Node;

Node item_to_xcdr(const Member& member) {
  Node node{.name = member.name, .width = member.width, .cost = member.item_cost};
  switch (member.kind) {
    case Member::Kind::primitive: node.kind = Node::Kind::primitive; break;
    case Member::Kind::string: node.kind = Node::Kind::string; break;
    case Member::Kind::wstring: node.kind = Node::Kind::wstring; break;
    case Member::Kind::message: node.width = member.members.empty() ? 1 : 0;
  }
  for (const Member& field : member.members) {
    node.places[node.members.size()] = node.members.size();
    node.members.push_back(to_xcdr(field));
  }
  return node;
}

std::optional<Member> item_from_xcdr(const Node& node) {
  Member member{.item_cost = node.cost};
  switch (node.kind) {
    case Node::Kind::primitive:
      member.kind = Member::Kind::primitive;
      member.width = node.width;
      return member;
    case Node::Kind::string: member.kind = Member::Kind::string; return member;
    case Node::Kind::wstring: member.kind = Member::Kind::wstring; return member;
    case Node::Kind::structure: break;
    default: return std::nullopt;
  }
  const bool has_no_bytes = node.members.empty() && node.width == 0;
  if (has_no_bytes || node.extensibility == xcdr::Extensibility::by_id) return std::nullopt;
  for (const Node& field : node.members) {
    std::optional<Member> converted = from_xcdr(field);
    if (!converted) return std::nullopt;
    member.members.push_back(*std::move(converted));
  }
  return member;
}

}  // namespace

Node to_xcdr(const Member& member) {
  Node node = item_to_xcdr(member);
  if (member.arity != Member::Arity::single) {
    const bool is_array = member.arity == Member::Arity::array;
    Node list{.name = member.name,
              .kind = is_array ? Node::Kind::array : Node::Kind::sequence,
              .count = member.count};
    list.members.push_back(std::move(node));
    node = std::move(list);
  }
  node.type = member.type;
  return node;
}

std::optional<Member> from_xcdr(const Node& node) {
  const bool is_list = node.kind == Node::Kind::array || node.kind == Node::Kind::sequence;
  std::optional<Member> member = item_from_xcdr(is_list ? node.members[0] : node);
  if (!member || node.is_optional) return std::nullopt;
  member->name = node.name;
  member->type = node.type;
  member->count = node.count;
  if (is_list) {
    member->arity = node.kind == Node::Kind::array ? Member::Arity::array : Member::Arity::sequence;
  }
  return member;
}

}  // namespace tailrace::decode::ros
