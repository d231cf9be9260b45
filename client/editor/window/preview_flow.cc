#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QMenu>
#include <QStatusBar>

#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/flows.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr int kSettleMilliseconds = 200;
constexpr int kRetryMilliseconds = 3000;
// Well within the hour that the ID lasts.
constexpr int kRenewMilliseconds = 20 * 60 * 1000;

void Copy(MainWindow& window, const std::string& text, const QString& note) {
  QGuiApplication::clipboard()->setText(Text(text));
  window.Say("Copied " + Text(text) + ". " + note);
}

absl::StatusOr<v1::VersionInfo> RegisterPreview(Session& session, const Bundle& bundle) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const Bundle plain, FromRig(bundle));
  return client.RegisterPreview(plain, {.call = session.WithProgress({})});
}

// Unpublished edits are behind a preview ID.
void CopyReviewLink(MainWindow& window) {
  const AssetDocument& document = window.document();
  const std::string stored = document.origin().stored() && !document.edited() ? document.origin().info->id() : "";
  window.workspace().Run(
      "Making a link",
      [bundle = document.state().bundle, stored](Session& session) -> absl::StatusOr<std::string> {
        KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
        if (!stored.empty()) return client.ReviewLink(stored);
        KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo preview, RegisterPreview(session, *bundle));
        return client.ReviewLink(preview.id());
      },
      [&window, stored](const std::string& link) {
        Copy(window, link, stored.empty() ? "It shows your edits for an hour." : "It shows this version.");
      });
}

// Keeps a live ID up to date with a window's document.
class LiveFeed : public QObject {
 public:
  explicit LiveFeed(MainWindow& window) : QObject(&window), window_(window), jobs_(window.workspace().connection) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &LiveFeed::Send);
    auto* light = new QLabel("● Live");
    light->setStyleSheet("color: #ff6e5a");
    window.statusBar()->addPermanentWidget(light);
    light->hide();
    connect(action_, &QAction::toggled, light, &QWidget::setVisible);
    // Whoever has the ID must not be sent some other asset.
    connect(&window.document(), &AssetDocument::Opened, this, [this] {
      action_->setChecked(false);
      Switch(false);
      key_ = Client::NewLiveKey();
    });
    connect(&window.document(), &AssetDocument::Changed, this, [this] {
      const bool soon = timer_.isActive() && timer_.interval() <= kRetryMilliseconds;
      if (action_->isChecked() && !soon && window_.document().state().bundle != sent_)
        timer_.start(kSettleMilliseconds);
    });
  }

  QAction* action() const { return action_; }

 private:
  void Switch(bool on) {
    jobs_.Cancel();
    timer_.stop();
    announced_ = false;
    if (on) Send();
  }

  void Send() {
    if (jobs_.busy()) return timer_.start(kSettleMilliseconds);
    sent_ = window_.document().state().bundle;
    jobs_.Run(
        [bundle = sent_, key = key_](Session& session) -> absl::StatusOr<v1::VersionInfo> {
          KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
          KEYREEL_ASSIGN_OR_RETURN(const Bundle plain, FromRig(*bundle));
          return client.SetLive(plain, key, {.call = session.WithProgress({})});
        },
        [this](const absl::StatusOr<v1::VersionInfo>& info) {
          if (announced_ && absl::IsUnavailable(info.status())) return timer_.start(kRetryMilliseconds);
          if (!window_.workspace().Report(info.status())) {
            action_->setChecked(false);
            return timer_.stop();
          }
          if (!std::exchange(announced_, true)) Copy(window_, info->id(), "It follows your edits.");
          if (!timer_.isActive()) timer_.start(kRenewMilliseconds);
        });
  }

  MainWindow& window_;
  Jobs jobs_;
  QAction* action_ = MakeToggle(this, {"Live ID", "broadcast", {}, "An ID that follows your edits while this is on"},
                                false, [this](bool on) { Switch(on); });
  std::string key_ = Client::NewLiveKey();
  BundlePtr sent_;
  bool announced_ = false;
  QTimer timer_;
};

}  // namespace

void AddPreviewActions(MainWindow& window, QMenu& menu) {
  const ActionLook look{"Temporary ID", "eye", QKeySequence("Ctrl+P"), "An ID for the document as it is now"};
  menu.addAction(MakeAction(&window, look, [&window] {
    window.workspace().Run(
        "Registering a preview",
        [bundle = window.document().state().bundle](Session& session) { return RegisterPreview(session, *bundle); },
        [&window](const v1::VersionInfo& info) { Copy(window, info.id(), "It lasts an hour."); });
  }));
  menu.addAction((new LiveFeed(window))->action());
  menu.addAction(MakeAction(&window, {"Review Link", {}, {}, "A link that plays this in a browser"},
                            [&window] { CopyReviewLink(window); }));
}

}  // namespace keyreel::editor
