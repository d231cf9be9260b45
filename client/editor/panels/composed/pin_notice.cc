#include <QHBoxLayout>
#include <QTimer>
#include <map>
#include <set>

#include "client/editor/document/text.h"
#include "client/editor/panels/composed/pages.h"
#include "client/editor/panels/form.h"
#include "client/workflow/pins.h"
#include "core/model/reference_walk.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr int kSettleMilliseconds = 300;

// The newest version of each that is not the newest.
absl::StatusOr<QStringList> FindNewer(Session& session, const std::map<std::string, std::string>& pins) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  QStringList newer;
  for (const auto& [id, digest] : pins) {
    const absl::StatusOr<v1::VersionInfo> newest = client.Describe(Unpinned(id), session.WithProgress({}));
    if (absl::IsUnavailable(newest.status()) || absl::IsCancelled(newest.status())) return newest.status();
    if (!newest.ok() || newest->id() == id) continue;
    // On another server, that ID is another asset.
    if (client.Describe(id, session.WithProgress({})).value_or(v1::VersionInfo()).digest() == digest)
      newer << VersionName(*newest);
  }
  newer.removeDuplicates();
  return newer;
}

class PinNotice : public QFrame {
 public:
  explicit PinNotice(Workspace& workspace) : workspace_(workspace), jobs_(workspace.connection) {
    setObjectName("Pins");
    setStyleSheet("#Pins { background: #4d4120; }");
    auto* update = new QPushButton("Update");
    update->setFocusPolicy(Qt::NoFocus);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 2, 4, 2);
    row->addWidget(text_, 1);
    row->addWidget(update);
    connect(update, &QPushButton::clicked, this, [this] {
      workspace_.EditLater("Update Pins",
                           [](Session& session, const Bundle& bundle) { return UpdatePins(session, bundle); });
    });
    timer_.setSingleShot(true);
    timer_.setInterval(kSettleMilliseconds);
    connect(&timer_, &QTimer::timeout, this, &PinNotice::Check);
    connect(&workspace.connection, &Connection::LibraryChanged, this, [this] {
      if (!timer_.isActive()) timer_.start();
    });
    connect(&workspace.document, &AssetDocument::Changed, this, &PinNotice::FollowDocument);
    hide();
  }

 private:
  void FollowDocument() {
    std::map<std::string, std::string> pins;
    // A child montage's sources are whichever versions its parent plays.
    std::set<const v1::Reference*> sources;
    if (const v1::Composition* asset = workspace_.document.composition()) {
      for (const v1::AssetMapping& row : asset->child_montage().asset_mapping_table()) sources.insert(&row.source());
    }
    for (const auto& [reference, use] : FindReferences(workspace_.document.bundle())) {
      if (!reference->id().empty() && !sources.contains(reference)) pins[reference->id()] = reference->digest();
    }
    if (std::exchange(pins_, pins) == pins) return;
    jobs_.Cancel();
    hide();
    Check();
  }

  void Check() {
    if (jobs_.busy()) return timer_.start();
    if (pins_.empty()) return;
    jobs_.Run([pins = pins_](Session& session) { return FindNewer(session, pins); },
              [this](const absl::StatusOr<QStringList>& newer) {
                if (!newer.ok()) return;
                const v1::Composition* asset = workspace_.document.composition();
                const QString caution =
                    asset != nullptr && asset->has_shot() ? ". Do not update to what was baked from this shot." : "";
                text_->setText("Newer than what this uses: " + newer->mid(0, 3).join(", ") +
                               (newer->size() > 3 ? QString(" and %1 more").arg(newer->size() - 3) : "") + caution);
                setVisible(!newer->isEmpty());
              });
  }

  Workspace& workspace_;
  Jobs jobs_;
  QLabel* text_ = PlainLabel();
  QTimer timer_;
  // Digests, by ID.
  std::map<std::string, std::string> pins_;
};

}  // namespace

QWidget* MakePinNotice(Workspace& workspace) { return new PinNotice(workspace); }

}  // namespace keyreel::editor
