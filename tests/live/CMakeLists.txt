tailrace_test(live SOURCES gate_test.cc joining_test.cc outbox_test.cc wire_test.cc
              USES tailrace::live_client)
