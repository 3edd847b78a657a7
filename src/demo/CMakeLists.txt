tailrace_layer(demo SOURCES project.cc room.cc rover.cc USES tailrace::log)

# The program carries its view and its robot, as strings.
foreach(file battery.yaml rover.urdf)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT demo/${file}.inc CONTENT "R\"text(@text@)text\"" @ONLY)
endforeach()
target_include_directories(tailrace_demo PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
