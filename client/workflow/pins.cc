#include "client/workflow/pins.h"

#include <set>

#include "client/workflow/source.h"
#include "client/workflow/stager.h"
#include "core/edit/pins.h"
#include "core/platform/status.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

absl::StatusOr<Bundle> UpdatePins(Session& session, const Bundle& bundle, std::vector<std::string>* moved,
                                  bool one_of_many) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  Bundle updated = bundle;
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<MovedPin> pins, client.MovePins(updated, session.WithProgress("update")));
  const std::set<std::string> kept = KeepSettledPins(bundle, updated);
  if (!kept.empty()) KEYREEL_RETURN_IF_ERROR(Link(session, updated));
  for (const MovedPin& pin : pins) {
    if (kept.contains(pin.from)) {
      session.Note(absl::StrCat(pin.name, ": stays at ", pin.from, ", as ", pin.to,
                                " only pins another version of its preview_pose_asset."));
      continue;
    }
    session.Note(absl::StrCat(pin.name, ": from ", pin.from, " to ", pin.to));
    if (moved != nullptr) moved->push_back(pin.name);
  }
  if (!pins.empty() && bundle.composition && bundle.composition->has_shot()) {
    session.Warn(
        "if one of the newer clips was baked from this shot, the shot now applies its edits to it a second time.");
  }
  if (pins.empty() && !one_of_many) {
    session.Note(
        "It already pins the newest of all that it plays. A skeleton's pin may be behind: its newest "
        "sockets and settings are followed without a new one.");
  }
  return updated;
}

absl::StatusOr<std::vector<std::vector<v1::VersionInfo>>> StagesOfUpdate(Session& session,
                                                                         const std::vector<v1::VersionInfo>& assets) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  Stager stager;
  for (const v1::VersionInfo& asset : assets) {
    if (asset.type() == v1::ASSET_TYPE_SHOT) {
      session.Note(asset.name() + ": a shot is updated only when it is named.");
    } else if (asset.type() >= v1::ASSET_TYPE_POSE_ASSET) {
      KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Pin> pins, About(asset.name(), client.ListUses(asset.id())));
      stager.Add(asset, pins);
    }
  }
  while (!stager.done()) {
    // Assets may preview each other.
    if (!stager.StageFree()) stager.StageRest();
  }
  return stager.stages();
}

}  // namespace keyreel
