tailrace_layer(demo SOURCES project.cc room.cc rover.cc USES tailrace::log)

# The program carries its view, as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS battery.yaml)
file(READ battery.yaml battery_view)
file(CONFIGURE OUTPUT demo/battery_view.inc CONTENT "R\"yaml(@battery_view@)yaml\"" @ONLY)
target_include_directories(tailrace_demo PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
