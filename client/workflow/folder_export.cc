#include "client/workflow/folder_export.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "client/workflow/version_loader.h"
#include "core/formats/shipping/character.h"
#include "core/model/id.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<std::vector<ShippedVersion>> ExportFolder(Session& session, const FolderExport& wanted) {
  if (const absl::Status valid = CheckCharacterFile(wanted.path, wanted.engine); !valid.ok())
    return UsageError(valid.message());
  KEYREEL_ASSIGN_OR_RETURN(Shipment shipment, ListShipment(session, wanted.folder, wanted.label));
  const std::vector<ShippedVersion>& versions = shipment.versions;
  if (versions.empty()) return NothingToShip(shipment.folder, wanted.label);
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const CallOptions call = session.WithProgress(shipment.folder);
  VersionLoader loader(client, std::string(ProjectOf(shipment.folder)), call.stop);

  std::vector<absl::StatusOr<Asset>> assets(versions.size());
  std::vector<NamedBundle> clips;
  std::vector<std::string> failures;
  const auto load = [&](size_t index) {
    NewestSkeletons skeletons;
    assets[index] = loader.Load(versions[index].id, true, skeletons);
  };
  const size_t tried = MakeInOrder(versions.size(), load, [&](size_t index) {
    if (assets[index].ok()) {
      clips.push_back({versions[index].name, std::move(assets[index]->bundle), assets[index]->info.skeleton()});
    } else {
      failures.push_back(absl::StrCat(versions[index].name, ": ", assets[index].status().message()));
    }
    return !StopsShipping(assets[index].status());
  });
  if (call.stop.stop_requested()) return absl::CancelledError("the export was cancelled.");
  if (tried < versions.size()) failures.push_back(Counted(versions.size() - tried, "more clip") + " went untried.");
  if (!failures.empty()) return absl::FailedPreconditionError(absl::StrJoin(failures, "\n"));

  Warnings warnings;
  KEYREEL_RETURN_IF_ERROR(WriteCharacter(wanted.path, std::move(clips), wanted.engine, warnings));
  session.WarnAll(warnings);
  return std::move(shipment.versions);
}

}  // namespace keyreel
