// The versions that a folder ships.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/workflow/session.h"

namespace keyreel {

struct ShippedVersion {
  // The rest of the asset's path under the folder.
  std::string name;
  // Such as keyreel://42@3.
  std::string id;
};

struct Shipment {
  // Normalised.
  std::string folder;
  // The store's identity. Empty if there are no versions.
  std::string store;
  // In name order.
  std::vector<ShippedVersion> versions;
};

// The newest version of each clip, composite and montage or, with a `label`, the version that has it. With
// `every_type`, blend spaces and the other composed assets too; otherwise a note names those. It makes a call for each
// thousand assets.
absl::StatusOr<Shipment> ListShipment(Session& session, const std::string& folder, const std::string& label,
                                      bool every_type = false);

// NOT_FOUND, for a shipment with no versions.
absl::Status NothingToShip(const std::string& folder, const std::string& label);

// The 42 of keyreel://42@3, or 0.
int64_t AssetNumber(const std::string& id);

// Whether every other version would fail in the same way, as when the server is away or the disk is full.
bool StopsShipping(const absl::Status& status);

// Calls `make` for each index on all cores, and `take` for each in order on this thread. Once `take` gives false, it
// starts no more, but still takes those that were started. Gives how many were.
size_t MakeInOrder(size_t count, const std::function<void(size_t)>& make, const std::function<bool(size_t)>& take);

}  // namespace keyreel
