#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace tailrace {

/// The file of the authorities that this machine trusts, or "". A bundled TLS library looks only
/// where they were on the machine that built it.
inline std::string system_certificates() {
  const char* chosen = ::secure_getenv("SSL_CERT_FILE");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (::access(path, R_OK) == 0) return path;
  }
  return "";
}

}  // namespace tailrace
