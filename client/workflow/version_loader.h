// Fetching many versions that share a character, as they are or as they once were.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "core/formats/shipping/lock_file.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// The server gives a version with the sockets, later joints and default mesh of its skeleton's newest version. This
// puts the parts together itself, so that it can use an earlier newest version, and decodes a shared mesh once. Any
// thread may call it.
class VersionLoader {
 public:
  VersionLoader(Client client, std::string project, std::stop_token stop = {})
      : client_(std::move(client)), project_(std::move(project)), call_{.stop = std::move(stop)} {}

  // It uses the versions that `skeletons` has, and adds the newest of any other skeleton that it needs.
  absl::StatusOr<Asset> Load(const std::string& id, bool mesh, NewestSkeletons& skeletons);

  // As it was when first asked for; one call answers for the whole project. 0 for a skeleton in the trash.
  absl::StatusOr<uint32_t> NewestVersion(int64_t skeleton);

 private:
  using Part = std::shared_ptr<const Bundle>;

  absl::StatusOr<Asset> Assemble(const std::string& id, bool mesh, NewestSkeletons& skeletons);
  absl::StatusOr<Part> GetPart(const std::string& id, bool mesh);
  // The skeleton that a version which pins `pinned` is on, with its default mesh if that is asked for.
  absl::StatusOr<Bundle> GetCharacter(const std::string& pinned, bool mesh, NewestSkeletons& skeletons);
  absl::Status Dress(Asset& asset, bool mesh, NewestSkeletons& skeletons);

  const Client client_;
  const std::string project_;
  const CallOptions call_;

  std::mutex mutex_;
  // Once the server has been given up on, no other call waits for it.
  absl::Status away_;
  std::optional<NewestSkeletons> newest_;
  // By their IDs, and whether they have their mesh.
  std::map<std::pair<std::string, bool>, Part> parts_;
};

}  // namespace keyreel
