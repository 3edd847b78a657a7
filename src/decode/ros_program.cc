#include "decode/ros_program.h"

namespace tailrace::decode::ros {

void Assembler::add(const Member& member, Builder* out, Program& program) const {
  if (goal_ == Goal::diagnosis) {
    add_value(member, out, program.emplace_back(Step{Step::Op::field, &member}).body);
  } else {
    add_value(member, out, program);
  }
}

void Assembler::add_value(const Member& member, Builder* out, Program& program) const {
  if (member.arity == Member::Arity::single) {
    add_item(member, out, program);
  } else if (member.kind != Member::Kind::primitive) {
    Step& repeat = program.emplace_back(Step{Step::Op::repeat, &member, out});
    add_item(member, out ? &out->items() : nullptr, repeat.body);
  } else if (out || member.arity == Member::Arity::sequence || member.count == 0) {
    program.push_back({Step::Op::primitives, &member, out});
  } else {
    add_skip(member.width, member.count, program);
  }
}

void Assembler::add_item(const Member& member, Builder* out, Program& program) const {
  switch (member.kind) {
    case Member::Kind::string: program.push_back({Step::Op::string, &member, out}); break;
    case Member::Kind::wstring: program.push_back({Step::Op::wstring, &member, out}); break;
    case Member::Kind::primitive:
      if (out) {
        program.push_back({Step::Op::primitive, &member, out});
      } else {
        add_skip(member.width, 1, program);
      }
      break;
    case Member::Kind::message:
      for (size_t i = 0; i < member.members.size(); ++i) {
        add(member.members[i], out ? &out->member(i) : nullptr, program);
      }
      if (!member.members.empty()) break;
      // IDL has no empty structs, so ROS 2 gives such a message a byte.
      if (version_ == Version::ros2) add_skip(1, 1, program);
      if (out) program.push_back({Step::Op::empty, &member, out});
  }
}

void Assembler::add_skip(uint32_t width, uint32_t count, Program& program) const {
  if (program.empty() || program.back().op != Step::Op::skip) program.emplace_back();
  auto& distance = program.back().distance;
  for (size_t start = 0; start < distance.size(); ++start) {
    if (version_ == Version::ros2) distance[start] += padding(start + distance[start], width);
    distance[start] += uint64_t{width} * count;
  }
}

}  // namespace tailrace::decode::ros
