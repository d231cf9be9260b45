#pragma once

#include <QOpenGLShaderProgram>
#include <list>
#include <vector>

#include "client/editor/viewport/gpu_mesh.h"
#include "client/editor/viewport/shapes.h"
#include "client/editor/viewport/shot.h"

namespace keyreel::editor {

// Draws a shot's floor and figures, in linear light, into the framebuffer that is bound.
class ScenePainter {
 public:
  // `program` is mesh.vert with mesh.frag.
  ScenePainter(Gl& gl, QOpenGLShaderProgram& program);

  void Paint(const Shot& shot);

 private:
  enum Shading { kLit, kFlat, kGhost };

  void SetShading(Shading shading, const glm::vec4& paint = glm::vec4(1));
  void SetMatrix(const char* name, const glm::mat4& matrix);
  void SetMaterial(const v1::Material& material, GpuMesh* mesh);
  void PaintShadow(const Shot& shot, const glm::vec3& to_light);
  void PaintFigure(const Shot& shot, const Figure& figure, bool lit);
  void PaintVertices(const std::vector<Vertex>& vertices, GLenum mode);
  void PaintPart(const Figure& figure, const v1::MeshPart& part, const GpuMesh::Part& uploaded);
  GpuMesh& Uploaded(const MeshPtr& mesh);

  Gl& gl_;
  QOpenGLShaderProgram& program_;
  GlVertexArray loose_vertices_;
  GlBuffer loose_buffer_;
  GlTable palette_;
  GlTable morphs_;
  // The last used comes first.
  std::list<GpuMesh> meshes_;
};

}  // namespace keyreel::editor
