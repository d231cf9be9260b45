// Owners of OpenGL's objects. The renderer's context must be current while they are made, used or destroyed.
#pragma once

#include <QOpenGLFunctions_3_3_Core>
#include <utility>

#include "absl/types/span.h"

namespace keyreel::editor {

using Gl = QOpenGLFunctions_3_3_Core;

template <void (Gl::*Make)(GLsizei, GLuint*), void (Gl::*Remove)(GLsizei, const GLuint*)>
class GlObject {
 public:
  explicit GlObject(Gl& gl) : gl_(&gl) { (gl.*Make)(1, &name_); }
  GlObject(GlObject&& other) noexcept : gl_(other.gl_), name_(std::exchange(other.name_, 0)) {}
  ~GlObject() { (gl_->*Remove)(1, &name_); }

  GLuint name() const { return name_; }

 private:
  Gl* gl_;
  GLuint name_ = 0;
};

using GlBuffer = GlObject<&Gl::glGenBuffers, &Gl::glDeleteBuffers>;
using GlTexture = GlObject<&Gl::glGenTextures, &Gl::glDeleteTextures>;
using GlVertexArray = GlObject<&Gl::glGenVertexArrays, &Gl::glDeleteVertexArrays>;

template <typename Item>
void Fill(Gl& gl, GLenum target, const GlBuffer& buffer, absl::Span<const Item> items) {
  gl.glBindBuffer(target, buffer.name());
  gl.glBufferData(target, static_cast<GLsizeiptr>(items.size() * sizeof(Item)), items.data(), GL_DYNAMIC_DRAW);
}

// An array that a shader reads by index.
class GlTable {
 public:
  GlTable(Gl& gl, GLenum format) : gl_(gl), format_(format), buffer_(gl), texture_(gl) {}

  template <typename Item>
  void Set(const std::vector<Item>& items) {
    Fill<Item>(gl_, GL_TEXTURE_BUFFER, buffer_, items);
    filled_ = !items.empty();
  }

  void Bind(int unit) const {
    gl_.glActiveTexture(GL_TEXTURE0 + unit);
    gl_.glBindTexture(GL_TEXTURE_BUFFER, texture_.name());
    gl_.glTexBuffer(GL_TEXTURE_BUFFER, format_, filled_ ? buffer_.name() : 0);
  }

 private:
  Gl& gl_;
  GLenum format_;
  GlBuffer buffer_;
  GlTexture texture_;
  bool filled_ = false;
};

}  // namespace keyreel::editor
