#pragma once

#include <QObject>
#include <functional>
#include <utility>

#include "client/editor/document/asset_document.h"
#include "client/editor/document/dresser.h"
#include "client/editor/document/jobs.h"
#include "client/editor/document/stage.h"

namespace keyreel::editor {

// A clip that was refused for its joints, and what it would have to be retargeted to.
struct RetargetOffer {
  QString clip;
  BundlePtr character;
  // Empty if that is not stored.
  std::string skeleton_id;
  QString reason;
};

// All that one window's panels share.
class Workspace : public QObject {
  Q_OBJECT

 public:
  explicit Workspace(Connection& server);

  // Shows an error, and gives whether there was none.
  bool Report(const absl::Status& status);

  // Runs a job that the user is waiting for, and may cancel.
  template <typename Work, typename Done>
  void Try(const QString& activity, Work work, Done done) {
    activity_ = activity;
    Q_EMIT Started();
    jobs.Run(std::move(work), std::move(done));
  }
  // The same where `work` gives a StatusOr: an error is shown, and `done` gets only a value.
  template <typename Work, typename Done>
  void Run(const QString& activity, Work work, Done done) {
    Try(activity, std::move(work), [this, done = std::move(done)](auto result) {
      if (Report(result.status())) done(*std::move(result));
    });
  }
  const QString& activity() const { return activity_; }

  // An edit that takes time or needs the server. It is dropped, with a message, if another comes first.
  void EditLater(const QString& label, std::function<absl::StatusOr<Bundle>(Session&, const Bundle&)> edit);

  // Whether the document's content is still that of `state`. If not, it says that `what` has to be done again.
  bool StillAt(const DocumentState& state, const QString& what);

  // The document's state with an origin of its own, for a job to read.
  DocumentState Snapshot() const;

  Connection& connection;
  AssetDocument document;
  Stage stage{document};
  Jobs jobs{connection};
  Dresser dresser{connection, document, stage};
  // The key layer that Key writes to, or empty for the clip's own tracks.
  std::string key_layer;

 Q_SIGNALS:
  void Told(keyreel::editor::Severity severity, const QString& text);
  // The user has moved on to something else.
  void Started();
  // A panel wants a file or an ID opened.
  void OpenWanted(const QString& source, bool in_new_window);
  void RetargetOffered(const keyreel::editor::RetargetOffer& offer);

 private:
  QString activity_;
};

}  // namespace keyreel::editor
