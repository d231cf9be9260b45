#include "client/editor/panels/timeline/transport.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QSignalBlocker>

#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

QWidget* FrameField(Stage& stage) {
  auto* field = new QDoubleSpinBox;
  field->setObjectName("Frame");
  field->setDecimals(0);
  field->setButtonSymbols(QAbstractSpinBox::NoButtons);
  field->setAlignment(Qt::AlignRight);
  field->setKeyboardTracking(false);
  field->setFocusPolicy(Qt::ClickFocus);
  field->setFixedWidth(field->fontMetrics().horizontalAdvance("0000000") + 6);
  QObject::connect(field, &QDoubleSpinBox::valueChanged, &stage, [&stage](double frame) {
    stage.SetPlaying(false);
    stage.Seek(stage.TimeOfFrame(static_cast<int64_t>(frame)));
  });
  // So that the shortcuts work again.
  QObject::connect(field, &QDoubleSpinBox::editingFinished, field, &QWidget::clearFocus);
  QObject::connect(&stage, &Stage::TimeChanged, field, [&stage, field] {
    const QSignalBlocker quiet(field);
    const auto first = static_cast<double>(stage.FrameAt(0));
    const auto last = static_cast<double>(stage.FrameAt(stage.length()));
    if (field->minimum() != first || field->maximum() != last) field->setRange(first, last);
    field->setValue(static_cast<double>(stage.FrameAt(stage.time())));
    field->setToolTip(QString("The frame: %1 s of %2 s").arg(stage.time(), 0, 'f', 3).arg(stage.length(), 0, 'f', 3));
  });
  return field;
}

QWidget* SpeedField(Stage& stage) {
  auto* field = new QComboBox;
  field->setObjectName("Speed");
  field->setToolTip("The speed of the preview");
  field->setFocusPolicy(Qt::NoFocus);
  for (const double speed : {-1.0, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0}) field->addItem(Number(speed) + u'×', speed);
  field->setCurrentIndex(field->findData(1.0));
  QObject::connect(field, &QComboBox::currentIndexChanged, &stage,
                   [&stage, field] { stage.set_speed(field->currentData().toDouble()); });
  return field;
}

}  // namespace

QList<QAction*> AddTransport(QToolBar& strip, Stage& stage) {
  QAction* play = MakeAction(&strip, {"Play", "play-fill", Qt::Key_Space, "Play or pause"},
                             [&stage] { stage.SetPlaying(!stage.playing()); });
  QObject::connect(&stage, &Stage::PlayingChanged, play, [&stage, play] {
    play->setIcon(Icon(stage.playing() ? "pause-fill" : "play-fill"));
    play->setText(stage.playing() ? "Pause" : "Play");
  });
  QList<QAction*> actions{
      MakeAction(&strip, {"To Start", "skip-start-fill", Qt::Key_Less}, [&stage] { stage.Seek(0); }),
      MakeAction(&strip, {"Previous Frame", "chevron-left", Qt::Key_Comma}, [&stage] { stage.StepFrames(-1); }),
      play,
      MakeAction(&strip, {"Next Frame", "chevron-right", Qt::Key_Period}, [&stage] { stage.StepFrames(1); }),
      MakeAction(&strip, {"To End", "skip-end-fill", Qt::Key_Greater}, [&stage] { stage.Seek(stage.length()); }),
      MakeToggle(&strip, {"Loop", "repeat", Qt::Key_L, "Loop the preview"}, true,
                 [&stage](bool on) { stage.set_loop(on); })};
  strip.addActions(actions);
  strip.addWidget(FrameField(stage));
  strip.addWidget(SpeedField(stage));
  return actions;
}

}  // namespace keyreel::editor
