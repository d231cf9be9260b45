#include "client/editor/panels/library/thumbnails.h"

#include "client/editor/document/text.h"
#include "client/editor/viewport/stills.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr size_t kMostWaiting = 100;
// A longer take is not worth downloading for a picture, so its character stands in.
constexpr double kLongestSeconds = 120;

}  // namespace

Thumbnails::Thumbnails(const Connection& connection, Renderer& renderer) : renderer_(renderer), jobs_(connection) {}

QPixmap Thumbnails::Of(const v1::VersionInfo& info) {
  const QString digest = Text(info.digest());
  if (const QPixmap* made = made_.object(digest)) return *made;
  if (wanted_.contains(digest)) return {};
  wanted_.insert(digest);
  waiting_.push_back(info);
  if (waiting_.size() > kMostWaiting) {
    wanted_.remove(Text(waiting_.front().digest()));
    waiting_.pop_front();
  }
  StartNext();
  return {};
}

void Thumbnails::StartNext() {
  if (jobs_.busy() || waiting_.empty()) return;
  const v1::VersionInfo info = std::move(waiting_.back());
  waiting_.pop_back();
  jobs_.Run(
      [id =
           info.duration() > kLongestSeconds ? info.skeleton() : info.id()](Session& session) -> absl::StatusOr<Asset> {
        KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
        return client.Get(id, {.call = session.WithProgress(id)});
      },
      [this, digest = Text(info.digest())](absl::StatusOr<Asset> asset) {
        wanted_.remove(digest);
        // It is asked for again when the server is back.
        if (!absl::IsUnavailable(asset.status())) {
          QImage picture;
          if (asset.ok())
            picture = DrawThumbnail(renderer_, Share(std::move(asset->bundle)), {kSize, kSize}).value_or(QImage());
          made_.insert(digest, new QPixmap(QPixmap::fromImage(picture)));
          on_ready();
        }
        StartNext();
      });
}

}  // namespace keyreel::editor
