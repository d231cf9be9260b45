#include "client/workflow/labelling.h"

#include <vector>

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<v1::Label> ChangeLabel(Session& session, const std::string& id, const LabelChange& change) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo version, client.Describe(id));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Label> labels, client.ListLabels(version.id()));
  v1::Label move;
  move.set_name(change.label);
  for (const v1::Label& label : labels) {
    if (NameKey(label.name()) == NameKey(change.label)) move.set_previous_version(label.version());
  }
  if (!change.remove) {
    move.set_id(version.id());
    move.set_version(version.version());
  }
  if (move.version() == move.previous_version()) return move;
  if (!change.dry_run)
    return change.remove ? client.RemoveLabel(id, change.label)
                         : client.SetLabel(version.id(), change.label, change.expected);
  if (change.expected.value_or(move.previous_version()) == move.previous_version()) return move;
  return absl::AbortedError(
      absl::StrCat(change.label, " is not where it was expected to be. keyreel labels shows where it is."));
}

}  // namespace keyreel
