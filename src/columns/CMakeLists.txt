tailrace_layer(columns
  SOURCES conform.cc format.cc temporal.cc unify.cc
  USES tailrace::base external::arrow)
