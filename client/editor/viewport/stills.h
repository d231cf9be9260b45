// Pictures of an asset, for reviews and for the browser.
#pragma once

#include <QImage>
#include <QString>

#include "client/editor/viewport/renderer.h"

namespace keyreel::editor {

inline constexpr QSize kSheetSize(1920, 1080);
inline constexpr QSize kFrameSize(1280, 720);

// Its character, part of the way through its motion.
absl::StatusOr<QImage> DrawThumbnail(Renderer& renderer, const BundlePtr& bundle, QSize size);

// Twelve moments at equal intervals, each with its frame number, under a title.
absl::StatusOr<QImage> DrawContactSheet(Renderer& renderer, const BundlePtr& bundle, const QString& title, QSize size,
                                        const Look& look, const Wardrobe& wardrobe);

// Every frame of an asset, with a camera that follows its root.
class FrameWriter {
 public:
  // A run of # in `pattern` stands for the frame's number, which otherwise goes before the extension.
  static absl::StatusOr<FrameWriter> Create(const BundlePtr& bundle, QString pattern, QSize size, const Look& look,
                                            const Wardrobe& wardrobe);

  int64_t count() const { return count_; }
  // `frame` is from 0, although the file has the number that the animator knows.
  absl::Status Write(Renderer& renderer, int64_t frame);

 private:
  FrameWriter() = default;

  std::shared_ptr<Performer> performer_;
  Shot shot_;
  QString pattern_;
  FrameRate rate_;
  int64_t first_frame_ = 0;
  int64_t count_ = 0;
};

// The extension picks the format. The file appears whole or not at all.
absl::Status SavePicture(const QImage& picture, const QString& path);

}  // namespace keyreel::editor
