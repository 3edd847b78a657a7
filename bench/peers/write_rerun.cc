// Writes the scalar and large workloads with Rerun's C++ SDK.

#include <rerun.hpp>

#include "../writer_arguments.h"

namespace {

void write(const WriterArguments& arguments) {
  const rerun::RecordingStream recording("bench");
  recording.save(arguments.output).exit_on_failure();
  if (arguments.workload == "scalar") {
    for (int64_t frame = 0; frame < arguments.count; ++frame) {
      recording.set_time_sequence("frame", frame);
      recording.log("/0", rerun::Scalars(static_cast<double>(frame) / 2));
    }
  } else {
    arguments.for_each_message([&](size_t /*channel*/, std::span<const std::byte> cloud) {
      recording.log("/0", rerun::Points3D(rerun::Collection<rerun::Position3D>::borrow(
                              reinterpret_cast<const rerun::Position3D*>(cloud.data()),
                              cloud.size() / sizeof(rerun::Position3D))));
    });
  }
  recording.flush_blocking().exit_on_failure();
}

}  // namespace

int main(int argc, char** argv) {
  const WriterArguments arguments(std::span(argv, argc));
  print_seconds_of([&] { write(arguments); });
}
