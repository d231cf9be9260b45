#include "server/library/revert.h"

#include "core/platform/status.h"
#include "server/library/version_writer.h"

namespace keyreel {

absl::StatusOr<v1::RevertResponse> RevertAsset(const Visit& visit, const v1::RevertRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow wanted, LookUpVersion(visit, id));
  if (id.version == 0 && id.label.empty()) {
    return Invalid(id.ToString(), " names no version. Say which to go back to, as in ", id.ToString(), "@1.");
  }
  KEYREEL_ASSIGN_OR_RETURN(VersionRow head, GetVersion(visit.transaction, {wanted.asset.id, 0}));
  v1::RevertResponse response;
  v1::Receipt& receipt = *response.mutable_receipt();
  receipt.set_outcome(SameContent(head, wanted) ? v1::OUTCOME_UNCHANGED : v1::OUTCOME_CHANGED);
  if (receipt.outcome() == v1::OUTCOME_CHANGED) {
    // The content still comes from the file that the old version came from.
    v1::Provenance provenance = wanted.provenance;
    provenance.set_author(request.provenance().author());
    provenance.set_message(request.provenance().message().empty() ? absl::StrCat("Revert to version ", wanted.version)
                                                                  : request.provenance().message());
    KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(visit.transaction, wanted.pin()));
    KEYREEL_ASSIGN_OR_RETURN(head, VersionWriter(visit, provenance, nullptr).Add({wanted, std::move(manifest)}));
  }
  *receipt.mutable_info() = InfoOf(visit, head);
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow skeleton,
                           GetVersion(visit.transaction, head.skeleton ? head.skeleton : head.pin()));
  receipt.set_skeleton_name(skeleton.asset.name);
  return response;
}

}  // namespace keyreel
