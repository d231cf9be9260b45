// Dragging an asset from the browser.
#pragma once

#include <QMimeData>
#include <QWidget>
#include <functional>

namespace keyreel::editor {

QMimeData* AssetMimeData(const QString& id);

// Calls `dropped` with the ID of each asset that is dropped on `target`, and the place.
void AcceptAssets(QWidget& target, std::function<void(const QString&, QPointF)> dropped);

}  // namespace keyreel::editor
