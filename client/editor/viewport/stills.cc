#include "client/editor/viewport/stills.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QRegularExpression>
#include <cmath>

#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

glm::dvec3 OverRoot(const Performer& performer, const Figure& figure) {
  if (!figure.company.empty()) return glm::dvec3(0);
  return figure.world[performer.root()].position * glm::dvec3(1, 0, 1);
}

// A shot whose camera, once it is moved along with the root, has the whole of the motion in view.
Shot Following(Performer& performer, QSize size, const Look& look) {
  constexpr int kSpans = 8;
  std::vector<Bounds> all;
  Bounds whole{{0, 0, 0}, 0};
  for (int at = 0; at <= kSpans; ++at) {
    const Figure figure = performer.At(performer.length() * at / kSpans);
    all.push_back(BoundsOf(figure));
    all.back().centre -= OverRoot(performer, figure);
    whole.centre += all.back().centre / (kSpans + 1.0);
  }
  for (const Bounds& it : all)
    whole.radius = std::max(whole.radius, it.radius + glm::distance(it.centre, whole.centre) / 2);
  Shot shot{.size = size, .look = look};
  shot.camera.Frame(whole, static_cast<double>(size.width()) / size.height());
  return shot;
}

absl::StatusOr<QImage> DrawAt(Renderer& renderer, Performer& performer, Shot shot, double seconds) {
  shot.figure = performer.At(seconds);
  shot.camera.target += OverRoot(performer, shot.figure);
  return renderer.Draw(shot);
}

}  // namespace

absl::StatusOr<QImage> DrawThumbnail(Renderer& renderer, const BundlePtr& bundle, QSize size) {
  KEYREEL_ASSIGN_OR_RETURN(const auto performer, Performer::Create(bundle, bundle));
  Shot shot{.size = size, .figure = performer->At(performer->length() / 3), .look = {.bloom = 0}, .grid = false};
  shot.camera.Frame(BoundsOf(shot.figure), 1);
  shot.camera.Zoom(1);
  return renderer.Draw(shot);
}

absl::StatusOr<QImage> DrawContactSheet(Renderer& renderer, const BundlePtr& bundle, const QString& title, QSize size,
                                        const Look& look, const Wardrobe& wardrobe) {
  constexpr int kColumns = 4;
  constexpr int kRows = 3;
  constexpr int kTitleHeight = 36;
  constexpr int kGap = 4;
  KEYREEL_ASSIGN_OR_RETURN(const auto performer, Performer::Create(bundle, bundle, {.wardrobe = wardrobe}));
  const QSize cell((size.width() - kGap) / kColumns - kGap, (size.height() - kTitleHeight) / kRows - kGap);
  const Shot shot = Following(*performer, cell, look);
  const FrameRate rate = bundle->clip ? bundle->clip->frame_rate : FrameRate();
  QImage sheet(size, QImage::Format_RGB32);
  sheet.fill(QColor(24, 25, 28));
  QPainter painter(&sheet);
  painter.setPen(QColor(225, 228, 232));
  painter.drawText(
      QRect(2 * kGap, 0, size.width(), kTitleHeight), Qt::AlignVCenter,
      QString("%1    %2 s at %3 fps").arg(title).arg(performer->length(), 0, 'f', 2).arg(rate.PerSecond()));
  for (int index = 0; index < kColumns * kRows; ++index) {
    const int64_t frame = std::llround(performer->length() * index / (kColumns * kRows - 1) * rate.PerSecond());
    const double seconds = std::min(rate.Seconds(frame), performer->length());
    KEYREEL_ASSIGN_OR_RETURN(const QImage picture, DrawAt(renderer, *performer, shot, seconds));
    const QRect place(
        {kGap + index % kColumns * (cell.width() + kGap), kTitleHeight + index / kColumns * (cell.height() + kGap)},
        cell);
    painter.drawImage(place, picture);
    const int64_t number = frame + (bundle->clip ? bundle->clip->first_frame : 0);
    painter.drawText(place.adjusted(8, 6, -8, -6), Qt::AlignBottom,
                     QString("%1    %2 s").arg(number).arg(seconds, 0, 'f', 2));
  }
  return sheet;
}

absl::StatusOr<FrameWriter> FrameWriter::Create(const BundlePtr& bundle, QString pattern, QSize size, const Look& look,
                                                const Wardrobe& wardrobe) {
  FrameWriter writer;
  KEYREEL_ASSIGN_OR_RETURN(writer.performer_, Performer::Create(bundle, bundle, {.wardrobe = wardrobe}));
  writer.shot_ = Following(*writer.performer_, size, look);
  if (const QFileInfo file(pattern); !file.fileName().contains('#')) {
    pattern.insert(pattern.size() - (file.suffix().isEmpty() ? 0 : file.suffix().size() + 1), "_####");
  }
  writer.pattern_ = std::move(pattern);
  if (bundle->clip) {
    writer.rate_ = bundle->clip->frame_rate;
    writer.first_frame_ = bundle->clip->first_frame;
  }
  writer.count_ = std::llround(writer.performer_->length() * writer.rate_.PerSecond()) + 1;
  return writer;
}

absl::Status FrameWriter::Write(Renderer& renderer, int64_t frame) {
  KEYREEL_ASSIGN_OR_RETURN(const QImage picture, DrawAt(renderer, *performer_, shot_, rate_.Seconds(frame)));
  const QRegularExpressionMatch run = QRegularExpression("#+(?=[^#]*$)").match(pattern_);
  const QString number =
      QString("%1").arg(first_frame_ + frame, static_cast<int>(run.capturedLength()), 10, QChar('0'));
  return SavePicture(picture, QString(pattern_).replace(run.capturedStart(), run.capturedLength(), number));
}

absl::Status SavePicture(const QImage& picture, const QString& path) {
  QBuffer bytes;
  const QByteArray format = QFileInfo(path).suffix().toUtf8();
  if (format.isEmpty() || !picture.save(&bytes, format.constData())) {
    return Invalid(path.toStdString(), ": that is no format for a picture. End the name with .png or .jpg.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path.toStdString()));
  KEYREEL_RETURN_IF_ERROR(file->Write({bytes.data().constData(), static_cast<size_t>(bytes.size())}));
  return file->Commit(OutputFile::Durability::kCache);
}

}  // namespace keyreel::editor
