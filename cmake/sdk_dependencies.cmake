# All that a robot's build must provide. Keep this list short.
find_package(Threads REQUIRED)
tailrace_import(zstd zstd.h)
tailrace_import(lz4 lz4frame.h)
tailrace_import(deflate libdeflate.h)
