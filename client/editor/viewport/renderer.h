#pragma once

#include <QImage>
#include <memory>

#include "absl/status/statusor.h"
#include "client/editor/viewport/shot.h"

namespace keyreel::editor {

// Makes pictures with OpenGL 3.3, away from any window: so a panel can float or dock without losing its meshes, and a
// machine without OpenGL loses only the picture. For the main thread.
class Renderer {
 public:
  Renderer();
  ~Renderer();

  // Gives FAILED_PRECONDITION, in words for the user, if there is no OpenGL.
  absl::StatusOr<QImage> Draw(const Shot& shot);

 private:
  class Device;

  // Made when it is first needed.
  absl::StatusOr<std::unique_ptr<Device>> device_;
};

}  // namespace keyreel::editor
