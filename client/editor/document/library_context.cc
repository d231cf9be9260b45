#include "client/editor/document/library_context.h"

#include "client/editor/document/opening.h"
#include "client/editor/document/text.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel::editor {

LibraryContext::LibraryContext(const Connection& connection, const AssetDocument& document)
    : connection_(connection), document_(document), jobs_(connection) {
  connect(&document, &AssetDocument::Opened, this, [this] {
    jobs_.Cancel();
    asked_.clear();
    known_ = {};
  });
  connect(&document, &AssetDocument::Changed, this, &LibraryContext::Fetch);
  connect(&connection, &Connection::StateChanged, this, &LibraryContext::Fetch);
}

QString LibraryContext::NameOf(const std::string& id) const {
  const auto found = known_.names.find(Unpinned(id));
  return Text(found == known_.names.end() ? id : found->second);
}

void LibraryContext::Fetch() {
  if (connection_.state() != Connection::State::kOnline || !document_.is_open() || !document_.origin().stored()) return;
  const v1::VersionInfo& info = *document_.origin().info;
  if (std::exchange(asked_, info.id()) == info.id()) return;
  jobs_.Cancel();
  jobs_.Run(
      [info](Session& session) -> absl::StatusOr<Known> {
        KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
        const CallOptions call = session.WithProgress({});
        KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo newest, DescribeNewest(session, info));
        KEYREEL_ASSIGN_OR_RETURN(const v1::Project project, client.GetProject(ProjectOf(newest.name()), call));
        Known known{project.settings()};
        for (const std::string& id : {info.skeleton(), info.mesh()}) {
          if (id.empty()) continue;
          if (const auto found = client.Describe(id, call); found.ok()) known.names[Unpinned(id)] = found->name();
        }
        return known;
      },
      [this](absl::StatusOr<Known> known) {
        // It is asked for again when the server is back.
        if (absl::IsUnavailable(known.status())) asked_.clear();
        if (!known.ok()) return;
        known_ = *std::move(known);
        on_ready();
      });
}

}  // namespace keyreel::editor
