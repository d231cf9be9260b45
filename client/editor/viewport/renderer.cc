#include "client/editor/viewport/renderer.h"

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>
#include <array>
#include <cmath>
#include <list>

#include "client/editor/viewport/painter.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

using Framebuffer = QOpenGLFramebufferObject;

// For a window's viewport, its comparison and its thumbnails.
constexpr size_t kKeptSizes = 3;
constexpr float kBloomThreshold = 0.6F;

absl::Status NoOpenGl(const QString& detail = {}) {
  return absl::FailedPreconditionError(
      "OpenGL 3.3 is not available, so meshes cannot be drawn. Install or update the graphics driver." +
      (detail.isEmpty() ? "" : " " + detail.toStdString()));
}

QOpenGLFramebufferObjectFormat Format(GLenum pixels, int samples = 0) {
  QOpenGLFramebufferObjectFormat format;
  format.setInternalTextureFormat(pixels);
  format.setSamples(samples);
  if (samples > 0) format.setAttachment(Framebuffer::Depth);
  return format;
}

// The stages of one picture.
struct Targets {
  explicit Targets(QSize size)
      : scene(size, Format(GL_RGBA16F, 4)),
        resolved(size, Format(GL_RGBA16F)),
        across((size / 4).expandedTo({1, 1}), Format(GL_RGBA16F)),
        glow(across.size(), Format(GL_RGBA16F)),
        finished(size, Format(GL_RGBA8)) {}

  Framebuffer scene;
  Framebuffer resolved;
  Framebuffer across;
  Framebuffer glow;
  Framebuffer finished;
};

}  // namespace

class Renderer::Device {
 public:
  ~Device() {
    if (context_.isValid()) context_.makeCurrent(&surface_);
  }

  absl::Status Open() {
    QSurfaceFormat format;
    format.setVersion(3, 3);
    format.setProfile(QSurfaceFormat::CoreProfile);
    context_.setFormat(format);
    if (!context_.create()) return NoOpenGl();
    surface_.setFormat(context_.format());
    surface_.create();
    if (!context_.makeCurrent(&surface_) || !gl_.initializeOpenGLFunctions()) return NoOpenGl();
    KEYREEL_RETURN_IF_ERROR(Compile("mesh.vert", "mesh.frag", mesh_));
    KEYREEL_RETURN_IF_ERROR(Compile("screen.vert", "blur.frag", blur_));
    KEYREEL_RETURN_IF_ERROR(Compile("screen.vert", "finish.frag", finish_));
    painter_.emplace(gl_, mesh_);
    no_vertices_.emplace(gl_);
    return absl::OkStatus();
  }

  absl::StatusOr<QImage> Draw(const Shot& shot) {
    if (!context_.makeCurrent(&surface_)) return NoOpenGl();
    Targets& targets = TargetsFor(shot.size);
    QImage picture(shot.size, QImage::Format_RGB32);
    if (!targets.scene.isValid() || picture.isNull()) {
      return Invalid("the graphics driver cannot draw ", shot.size.width(), " by ", shot.size.height(),
                     " pixels. Choose a smaller size.");
    }
    Bind(targets.scene);
    painter_->Paint(shot);
    Framebuffer::blitFramebuffer(&targets.resolved, &targets.scene);
    const auto gain = static_cast<float>(std::exp2(shot.look.exposure));
    gl_.glBindVertexArray(no_vertices_->name());
    if (shot.look.bloom > 0) {
      Blur(targets.resolved, {1, 0}, kBloomThreshold / gain, targets.across);
      Blur(targets.across, {0, 1}, 0, targets.glow);
    }
    Bind(targets.finished);
    finish_.bind();
    Read(targets.glow, finish_, "glow", 1);
    Read(targets.resolved, finish_, "picture", 0);
    finish_.setUniformValue("gain", gain);
    finish_.setUniformValue("bloom", static_cast<float>(shot.look.bloom));
    finish_.setUniformValue("tone_mapping", static_cast<int>(shot.look.tone_mapping));
    gl_.glDrawArrays(GL_TRIANGLES, 0, 3);
    gl_.glReadPixels(0, 0, picture.width(), picture.height(), GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, picture.bits());
    return picture;
  }

 private:
  static absl::Status Compile(const QString& vertex, const QString& fragment, QOpenGLShaderProgram& program) {
    const bool linked = program.addShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/" + vertex) &&
                        program.addShaderFromSourceFile(QOpenGLShader::Fragment, ":/shaders/" + fragment) &&
                        program.link();
    return linked ? absl::OkStatus() : NoOpenGl(program.log());
  }

  Targets& TargetsFor(QSize size) {
    const auto found =
        std::find_if(targets_.begin(), targets_.end(), [&](const Targets& it) { return it.scene.size() == size; });
    if (found == targets_.end()) {
      targets_.emplace_front(size);
    } else {
      targets_.splice(targets_.begin(), targets_, found);
    }
    if (targets_.size() > kKeptSizes) targets_.pop_back();
    return targets_.front();
  }

  void Bind(Framebuffer& target) {
    target.bind();
    gl_.glViewport(0, 0, target.width(), target.height());
  }

  void Read(const Framebuffer& source, QOpenGLShaderProgram& program, const char* name, int unit) {
    gl_.glActiveTexture(GL_TEXTURE0 + unit);
    gl_.glBindTexture(GL_TEXTURE_2D, source.texture());
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    program.setUniformValue(name, unit);
  }

  void Blur(const Framebuffer& source, QPointF direction, float threshold, Framebuffer& target) {
    Bind(target);
    blur_.bind();
    Read(source, blur_, "picture", 0);
    blur_.setUniformValue("stride", QPointF(direction.x() / target.width(), direction.y() / target.height()));
    blur_.setUniformValue("threshold", threshold);
    gl_.glDrawArrays(GL_TRIANGLES, 0, 3);
  }

  QOffscreenSurface surface_;
  QOpenGLContext context_;
  Gl gl_;
  QOpenGLShaderProgram mesh_;
  QOpenGLShaderProgram blur_;
  QOpenGLShaderProgram finish_;
  std::optional<ScenePainter> painter_;
  std::optional<GlVertexArray> no_vertices_;
  std::list<Targets> targets_;
};

Renderer::Renderer() : device_(nullptr) {}
Renderer::~Renderer() = default;

absl::StatusOr<QImage> Renderer::Draw(const Shot& shot) {
  if (device_.ok() && *device_ == nullptr) {
    device_ = std::make_unique<Device>();
    if (absl::Status opened = (*device_)->Open(); !opened.ok()) device_ = std::move(opened);
  }
  KEYREEL_RETURN_IF_ERROR(device_.status());
  return (*device_)->Draw(shot);
}

}  // namespace keyreel::editor
