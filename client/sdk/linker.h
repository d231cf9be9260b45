// Pinning a bundle's references, and fetching what they need. Client describes each function.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/sdk/download.h"
#include "core/model/reference_walk.h"

namespace keyreel {

// It fetches each ID once, and refers to its arguments.
class Linker {
 public:
  Linker(const Channels& channels, const CallOptions& options)
      : channels_(channels), options_{.mesh = false, .call = options} {}

  absl::StatusOr<v1::Reference> Include(const std::string& id, Dependencies& dependencies);
  absl::Status Link(Bundle& bundle);
  absl::StatusOr<std::vector<MovedPin>> MovePins(Bundle& bundle);
  absl::Status UpdateRetargetSource(v1::ClipSettings& settings);

 private:
  absl::StatusOr<const Downloaded*> Fetch(const std::string& id);
  absl::Status Pin(v1::Reference& reference, Use use, Dependencies& dependencies);
  absl::Status PinProp(v1::Reference& reference);
  absl::Status SaveSourcePose(v1::ClipSettings& settings);

  const Channels& channels_;
  GetOptions options_;
  std::map<std::string, Downloaded> fetched_;
};

}  // namespace keyreel
