#include "client/editor/panels/theme.h"

#include <QApplication>
#include <QFile>
#include <QMenu>
#include <QPainter>
#include <QSvgRenderer>
#include <QToolButton>
#include <QVBoxLayout>
#include <map>

namespace keyreel::editor {
namespace {

constexpr char kStyleSheet[] = R"(
QMainWindow::separator { background: #17181b; width: 4px; height: 4px; }
QToolBar { border: none; spacing: 1px; padding: 1px; }
QToolBar::separator { background: #17181b; width: 1px; margin: 4px 5px; }
QToolButton { border: none; border-radius: 3px; padding: 3px; }
QToolButton:hover { background: #4a4f58; }
QToolButton:checked, QToolButton:pressed { background: #2f5f9e; }
QToolButton::menu-indicator { image: none; }
QTreeView { border: none; }
QTreeView::indicator:unchecked, QCheckBox::indicator:unchecked { border: 1px solid #969ca6; width: 12px; height: 12px; }
QRadioButton::indicator:unchecked { border: 1px solid #969ca6; border-radius: 7px; width: 12px; height: 12px; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QStatusBar::item { border: none; }
QToolTip { color: #dee1e6; background: #17181b; border: 1px solid #4a4f58; padding: 4px; }
)";

void Dress(QAction& action, const ActionLook& look) {
  action.setText(look.text);
  action.setObjectName(QString(look.text).remove('&').remove(u'…'));
  if (!look.icon.isEmpty()) action.setIcon(Icon(look.icon));
  action.setShortcut(look.shortcut);
  const QString keys = look.shortcut.toString(QKeySequence::NativeText);
  action.setToolTip((look.tip.isEmpty() ? action.objectName() : look.tip) + (keys.isEmpty() ? "" : " (" + keys + ")"));
}

}  // namespace

void ApplyTheme() {
  QApplication::setStyle("Fusion");
  QPalette palette(QColor(58, 62, 69), QColor(42, 45, 50));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, kTextColour);
    palette.setColor(QPalette::Disabled, role, QColor(112, 117, 126));
  }
  palette.setColor(QPalette::Base, kBaseColour);
  palette.setColor(QPalette::AlternateBase, QColor(35, 37, 42));
  palette.setColor(QPalette::PlaceholderText, kDimColour);
  palette.setColor(QPalette::Highlight, QColor(47, 95, 158));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, kAccentColour);
  palette.setColor(QPalette::Disabled, QPalette::Light, Qt::transparent);
  QApplication::setPalette(palette);
  qApp->setStyleSheet(kStyleSheet);
  QApplication::setWindowIcon(Icon("film", kAccentColour));
}

QIcon Icon(const QString& name, const QColor& colour) {
  static auto& made = *new std::map<QString, QIcon>;
  QIcon& icon = made[name + colour.name()];
  QFile file(":/icons/" + name + ".svg");
  if (!icon.isNull() || !file.open(QFile::ReadOnly)) return icon;
  QSvgRenderer drawing(file.readAll().replace("currentColor", colour.name().toUtf8()));
  for (const int size : {16, 20, 32, 40, 64}) {
    for (const QIcon::Mode mode : {QIcon::Normal, QIcon::Disabled}) {
      QPixmap picture(size, size);
      picture.fill(Qt::transparent);
      QPainter painter(&picture);
      painter.setOpacity(mode == QIcon::Normal ? 1 : 0.35);
      drawing.render(&painter);
      painter.end();
      icon.addPixmap(picture, mode);
    }
  }
  return icon;
}

QColor ColourOf(v1::AssetType type) {
  switch (type) {
    case v1::ASSET_TYPE_CLIP:
      return {112, 190, 96};
    case v1::ASSET_TYPE_SKELETON:
      return {105, 190, 225};
    case v1::ASSET_TYPE_MESH:
      return {235, 150, 235};
    case v1::ASSET_TYPE_POSE_ASSET:
      return {160, 225, 190};
    case v1::ASSET_TYPE_COMPOSITE:
      return {190, 225, 70};
    case v1::ASSET_TYPE_MONTAGE:
      return {130, 135, 255};
    case v1::ASSET_TYPE_CHILD_MONTAGE:
      return {185, 165, 255};
    case v1::ASSET_TYPE_BLEND_SPACE_1D:
      return {255, 205, 150};
    case v1::ASSET_TYPE_BLEND_SPACE_2D:
      return {255, 165, 90};
    case v1::ASSET_TYPE_AIM_OFFSET_1D:
      return {70, 215, 205};
    case v1::ASSET_TYPE_AIM_OFFSET_2D:
      return {40, 165, 215};
    case v1::ASSET_TYPE_ANIMATION_BLUEPRINT:
      return {235, 110, 70};
    case v1::ASSET_TYPE_SHOT:
      return {240, 90, 120};
    default:
      return kDimColour;
  }
}

QAction* MakeAction(QObject* owner, const ActionLook& look, const std::function<void()>& run) {
  auto* action = new QAction(owner);
  Dress(*action, look);
  QObject::connect(action, &QAction::triggered, owner, run);
  return action;
}

QAction* MakeToggle(QObject* owner, const ActionLook& look, bool checked, const std::function<void(bool)>& set) {
  auto* action = new QAction(owner);
  Dress(*action, look);
  action->setCheckable(true);
  action->setChecked(checked);
  QObject::connect(action, &QAction::triggered, owner, set);
  return action;
}

QToolBar* MakeStrip() {
  auto* strip = new QToolBar;
  strip->setIconSize({16, 16});
  return strip;
}

void AddStretch(QToolBar& strip) {
  auto* space = new QWidget;
  space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  strip.addWidget(space);
}

QMenu* AddMenuButton(QToolBar& strip, const ActionLook& look) {
  auto* menu = new QMenu(&strip);
  menu->setToolTipsVisible(true);
  Dress(*menu->menuAction(), look);
  strip.addAction(menu->menuAction());
  static_cast<QToolButton*>(strip.widgetForAction(menu->menuAction()))->setPopupMode(QToolButton::InstantPopup);
  return menu;
}

void Stack(QWidget& panel, const QList<QWidget*>& widgets, const QWidget* stretched) {
  auto* layout = new QVBoxLayout(&panel);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  if (stretched == nullptr) stretched = widgets.back();
  for (QWidget* widget : widgets) layout->addWidget(widget, widget == stretched ? 1 : 0);
}

}  // namespace keyreel::editor
