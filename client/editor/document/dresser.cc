#include "client/editor/document/dresser.h"

#include "client/editor/document/text.h"
#include "core/platform/status.h"

namespace keyreel::editor {

Dresser::Dresser(const Connection& connection, const AssetDocument& document, Stage& stage)
    : connection_(connection), document_(document), stage_(stage), jobs_(connection) {
  connect(&document, &AssetDocument::Opened, this, [this] {
    jobs_.Cancel();
    asked_.clear();
  });
  connect(&document, &AssetDocument::Changed, this, &Dresser::Fetch);
  connect(&connection, &Connection::StateChanged, this, &Dresser::Fetch);
}

void Dresser::Fetch() {
  if (document_.composition() == nullptr || !connection_.client()) return;
  const auto ask = [this](const v1::Reference& reference) {
    if (reference.id().empty() || !asked_.insert(reference.id()).second) return;
    jobs_.Run(
        [reference](Session& session) -> absl::StatusOr<Asset> {
          KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
          KEYREEL_ASSIGN_OR_RETURN(Asset asset, client.Get(reference.id(), {.call = session.WithProgress({})}));
          if (asset.info.digest() != reference.digest()) return Invalid("it has other content on this server.");
          return asset;
        },
        [this, id = reference.id()](absl::StatusOr<Asset> asset) {
          if (asset.ok()) return stage_.Dress(id, Share({asset->bundle.skeleton, asset->bundle.mesh}));
          // It is asked for again when the server is back.
          if (absl::IsUnavailable(asset.status())) return void(asked_.erase(id));
          Q_EMIT stage_.Failed("The mesh of " + Text(id) + " cannot be shown: " + Text(asset.status().message()));
        });
  };
  for (const v1::Character& character : document_.composition()->shot().characters()) {
    ask(character.linked());
    for (const v1::Prop& prop : character.props()) ask(prop.mesh());
  }
}

}  // namespace keyreel::editor
