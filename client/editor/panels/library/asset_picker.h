#pragma once

#include <QWidget>
#include <functional>

#include "client/editor/document/connection.h"

namespace keyreel::editor {

// Asks for an asset of `type`, or of any if that is unspecified. The user may also type an ID, a name or a file.
void PickAsset(QWidget* parent, const Connection& connection, const QString& title, v1::AssetType type,
               const std::function<void(const QString&)>& done);

}  // namespace keyreel::editor
