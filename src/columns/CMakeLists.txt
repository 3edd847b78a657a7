tailrace_layer(columns
  SOURCES cell.cc conform.cc format.cc temporal.cc unify.cc
  USES tailrace::base external::arrow)
