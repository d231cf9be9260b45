// Unpublished work on disk. docs/formats/autosave.md has the format.
#pragma once

#include <QDateTime>
#include <QLockFile>
#include <QObject>
#include <QThreadPool>
#include <QTimer>
#include <memory>
#include <vector>

#include "client/editor/document/asset_document.h"

namespace keyreel::editor {

// Keeps a copy of a document's unpublished work, which is removed with this object unless Keep was called.
class Autosave : public QObject {
  Q_OBJECT

 public:
  explicit Autosave(const AssetDocument& document);
  ~Autosave() override;

  // Takes over the folder that the document was recovered from. Returns false if another editor has.
  bool Adopt(const QString& folder);

  // Writes the work now, and leaves it for the next start.
  absl::Status Keep();

 Q_SIGNALS:
  void Failed(const QString& why);

 private:
  class Folder;

  void Save();

  const AssetDocument& document_;
  std::shared_ptr<Folder> folder_;
  QTimer timer_;
  // Of one thread, so that writes keep their order.
  QThreadPool writer_;
};

struct LeftWork {
  QString folder;
  QString name;
  QDateTime saved;
};

// What no running editor has, newest first.
std::vector<LeftWork> FindLeftWork();

absl::StatusOr<DocumentState> RecoverWork(const QString& folder);
void DiscardWork(const QString& folder);

}  // namespace keyreel::editor
