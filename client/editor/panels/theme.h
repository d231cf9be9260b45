// How the editor looks.
#pragma once

#include <QAction>
#include <QColor>
#include <QIcon>
#include <QKeySequence>
#include <QToolBar>
#include <functional>

#include "keyreel/v1/asset.pb.h"

namespace keyreel::editor {

inline const QColor kTextColour(222, 225, 230);
inline const QColor kDimColour(150, 156, 166);
inline const QColor kBaseColour(30, 32, 36);
inline const QColor kHeadingColour(52, 56, 63);
inline const QColor kAccentColour(76, 154, 255);

void ApplyTheme();

// One of those that CMakeLists.txt lists.
QIcon Icon(const QString& name, const QColor& colour = kTextColour);

QColor ColourOf(v1::AssetType type);

struct ActionLook {
  QString text;
  QString icon;
  QKeySequence shortcut;
  QString tip;
};

// Its object name is its text, without any ampersand or dots.
QAction* MakeAction(QObject* owner, const ActionLook& look, const std::function<void()>& run);
QAction* MakeToggle(QObject* owner, const ActionLook& look, bool checked, const std::function<void(bool)>& set);

// A row of small buttons inside a panel.
QToolBar* MakeStrip();
void AddStretch(QToolBar& strip);
// A button that drops a new menu down.
QMenu* AddMenuButton(QToolBar& strip, const ActionLook& look);

// With no margins. The last takes whatever room is left, unless `stretched` is another.
void Stack(QWidget& panel, const QList<QWidget*>& widgets, const QWidget* stretched = nullptr);

}  // namespace keyreel::editor
