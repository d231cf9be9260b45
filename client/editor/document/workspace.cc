#include "client/editor/document/workspace.h"

#include "client/editor/document/text.h"

namespace keyreel::editor {

Workspace::Workspace(Connection& server) : connection(server) {
  connect(&jobs, &Jobs::Told, this, &Workspace::Told);
  connect(&stage, &Stage::Failed, this, [this](const QString& why) { Q_EMIT Told(Severity::kError, why); });
}

bool Workspace::Report(const absl::Status& status) {
  if (!status.ok()) Q_EMIT Told(Severity::kError, Text(status.message()));
  return status.ok();
}

void Workspace::EditLater(const QString& label, std::function<absl::StatusOr<Bundle>(Session&, const Bundle&)> edit) {
  Run(
      label,
      [edit = std::move(edit), bundle = document.state().bundle](Session& session) { return edit(session, *bundle); },
      [this, label, before = document.state()](Bundle edited) {
        if (StillAt(before, label)) Report(document.EditBundle(label, std::move(edited)));
      });
}

bool Workspace::StillAt(const DocumentState& state, const QString& what) {
  if (document.state().bundle == state.bundle && !document.in_gesture()) return true;
  Q_EMIT Told(Severity::kWarning, what + " was not applied, as the document changed meanwhile. Do it again.");
  return false;
}

DocumentState Workspace::Snapshot() const {
  DocumentState state = document.state();
  state.origin = std::make_shared<Origin>(*state.origin);
  return state;
}

}  // namespace keyreel::editor
