#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/http/converter.h"
#include "server/http/listener.h"
#include "server/library/library.h"

namespace keyreel::http {

inline constexpr int kDefaultPort = 7534;

struct GatewayOptions {
  ListenerOptions listener;
  // Where users reach it, if that is not where it listens.
  std::string url;
  // Other sites whose pages may use it.
  std::vector<std::string> origins;
  uint64_t max_json_bytes = uint64_t{64} << 20;
  uint64_t max_file_bytes = uint64_t{2} << 30;
  ConverterLimits conversions;
  absl::Duration drain_time = absl::Seconds(5);
};

// Serves a library over HTTP until it is destroyed. That ends the library's watches, and gives requests that are under
// way its `drain_time` to finish.
class Gateway {
 public:
  // It tells the library where the review page is, so start it before any other transport.
  static absl::StatusOr<std::unique_ptr<Gateway>> Start(Library& library, const std::string& store,
                                                        const GatewayOptions& options);
  virtual ~Gateway() = default;

  // HOST:PORT.
  virtual std::string address() const = 0;
  // Removes what has expired. Call it now and then.
  virtual void Sweep() = 0;
};

}  // namespace keyreel::http
