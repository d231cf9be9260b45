// Publishing a folder's clips to Roblox. docs/reference/roblox.md gives the rules.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "client/roblox/open_cloud.h"
#include "client/workflow/shipment.h"

namespace keyreel::roblox {

struct PublishOptions {
  std::string folder;
  std::string label;
  Creator creator;
  std::filesystem::path module;
  // How long an upload may stay in Roblox's hands before it is left for the next run.
  absl::Duration patience = absl::Minutes(5);
  // Call Roblox for nothing, and change nothing.
  bool dry_run = false;
  // Called at most once, and only if Roblox is needed.
  std::function<absl::StatusOr<OpenCloud>()> connect;
};

struct Publication {
  ShippedVersion version;
  // published, unchanged, failed or untried; in a dry run, changed in place of published.
  std::string outcome = "untried";
  // Its ID on Roblox, or 0.
  int64_t asset = 0;
  absl::Status failure;
};

// Gives every clip, in name order, and calls `settled` as each is published or fails. An error is one that was not
// about a single clip.
absl::StatusOr<std::vector<Publication>> Publish(Session& session, const PublishOptions& options,
                                                 const std::function<void(const Publication&)>& settled);

}  // namespace keyreel::roblox
