tailrace_test(log
  SOURCES allocation_test.cc failure_test.cc harness.cc journal_test.cc model_test.cc
          process_test.cc recording_test.cc retention_test.cc rotation_test.cc sink_test.cc
          ../support/allocations.cc
  USES tailrace::log)
