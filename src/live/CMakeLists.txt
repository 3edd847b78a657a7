tailrace_layer(live
  SOURCES broadcast.cc catalog.cc detached.cc frames.cc gate.cc listener.cc outbox.cc packet.cc protocol.cc
          requests.cc server.cc session.cc spawn.cc
  USES tailrace::log
  HIDES external::boost external::json)

# Only the engine connects to servers, so a robot's build needs no OpenSSL.
if(TAILRACE_ENGINE OR TAILRACE_TESTS)
  find_package(OpenSSL REQUIRED)
  tailrace_layer(live_client
    SOURCES client/address.cc client/client.cc client/conversation.cc client/link.cc client/seen.cc
    USES tailrace::live
    HIDES external::boost external::json OpenSSL::SSL)
endif()
