#include "server/library/revert.h"

#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/version_writer.h"

namespace keyreel {

absl::StatusOr<v1::RevertResponse> RevertAsset(const Visit& visit, const v1::RevertRequest& request) {
  KEYREEL_RETURN_IF_ERROR(ValidateProvenance(request.provenance()));
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow wanted, LookUpVersion(visit, id));
  KEYREEL_RETURN_IF_ERROR(RequireWritable(visit, wanted.asset));
  if (id.version == 0 && id.label.empty()) {
    return Invalid(id.ToString(), " names no version. Say which to go back to, as in ", id.ToString(), "@1.");
  }
  KEYREEL_ASSIGN_OR_RETURN(VersionRow head, GetVersion(visit.transaction, {wanted.asset.id, 0}));
  Draft draft{.row = wanted};
  KEYREEL_ASSIGN_OR_RETURN(draft.manifest, GetManifest(visit.transaction, wanted.pin()));
  KEYREEL_ASSIGN_OR_RETURN(const bool same, SameContent(visit.transaction, head, draft));
  if (!same) {
    // The content still comes from the file that the old version came from.
    v1::Provenance provenance = wanted.provenance;
    provenance.set_author(request.provenance().author());
    provenance.set_message(request.provenance().message().empty() ? absl::StrCat("Revert to version ", wanted.version)
                                                                  : request.provenance().message());
    KEYREEL_ASSIGN_OR_RETURN(head, VersionWriter(visit, provenance, nullptr).Add(std::move(draft)));
  }
  v1::RevertResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(),
                           ReceiptFor(visit, head, same ? v1::OUTCOME_UNCHANGED : v1::OUTCOME_CHANGED));
  return response;
}

}  // namespace keyreel
