// Where an Animator gets what it plays. keyreel/sdk/client_source.h has one for a server.
#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/asset.h"

namespace keyreel {

class AssetSource {
 public:
  // Destroying it ends the calls, and waits for one that is under way.
  class Subscription {
   public:
    virtual ~Subscription() = default;
  };

  virtual ~AssetSource() = default;

  // Its bundle is valid and complete, and needs no mesh.
  virtual absl::StatusOr<Asset> Load(absl::string_view id) = 0;

  // If what Load gave can be replaced while it plays, calls `changed` from any thread, one call at a time, with each
  // replacement or the reason why it could not be had. Otherwise gives null.
  virtual std::unique_ptr<Subscription> Follow(const v1::VersionInfo& /*loaded*/,
                                               // NOLINTNEXTLINE(performance-unnecessary-value-param): it is kept.
                                               std::function<void(absl::StatusOr<Bundle>)> /*changed*/) {
    return nullptr;
  }
};

}  // namespace keyreel
