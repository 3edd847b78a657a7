tailrace_layer(decode
  SOURCES batch.cc builder.cc plan.cc
          ros_plan.cc ros_program.cc ros_schema.cc
  USES tailrace::columns)
