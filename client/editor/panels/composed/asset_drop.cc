#include "client/editor/panels/composed/asset_drop.h"

#include <QDropEvent>

namespace keyreel::editor {
namespace {

constexpr char kAssetType[] = "application/x-keyreel-asset";

class DropFilter : public QObject {
 public:
  DropFilter(QWidget& target, std::function<void(const QString&, QPointF)> dropped)
      : QObject(&target), dropped_(std::move(dropped)) {}

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove && event->type() != QEvent::Drop)
      return false;
    auto& drop = *static_cast<QDropEvent*>(event);
    if (!drop.mimeData()->hasFormat(kAssetType)) return false;
    drop.setDropAction(Qt::CopyAction);
    drop.accept();
    if (event->type() == QEvent::Drop) dropped_(QString::fromUtf8(drop.mimeData()->data(kAssetType)), drop.position());
    return true;
  }

 private:
  std::function<void(const QString&, QPointF)> dropped_;
};

}  // namespace

QMimeData* AssetMimeData(const QString& id) {
  auto* data = new QMimeData;
  data->setData(kAssetType, id.toUtf8());
  data->setText(id);
  return data;
}

void AcceptAssets(QWidget& target, std::function<void(const QString&, QPointF)> dropped) {
  target.setAcceptDrops(true);
  target.installEventFilter(new DropFilter(target, std::move(dropped)));
}

}  // namespace keyreel::editor
