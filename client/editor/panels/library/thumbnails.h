#pragma once

#include <QCache>
#include <QPixmap>
#include <QSet>
#include <deque>
#include <functional>

#include "client/editor/document/jobs.h"
#include "client/editor/viewport/renderer.h"

namespace keyreel::editor {

// Small pictures of assets, which are fetched and drawn as they are asked for.
class Thumbnails : public QObject {
 public:
  static constexpr int kSize = 96;

  Thumbnails(const Connection& connection, Renderer& renderer);

  // Null until it is ready, or if it cannot be had.
  QPixmap Of(const v1::VersionInfo& info);

  std::function<void()> on_ready;

 private:
  void StartNext();

  Renderer& renderer_;
  Jobs jobs_;
  // By digest.
  QCache<QString, QPixmap> made_{2000};
  QSet<QString> wanted_;
  // The last is the most likely to be still in view.
  std::deque<v1::VersionInfo> waiting_;
};

}  // namespace keyreel::editor
