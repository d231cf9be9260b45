#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "client/editor/viewport/gl_objects.h"
#include "keyreel/model/mesh.h"

namespace keyreel::editor {

// A mesh as the shaders read it.
class GpuMesh {
 public:
  struct Part {
    explicit Part(Gl& gl) : vertices(gl), influences(gl, GL_RG32F), deltas(gl, GL_RGBA32F) {}

    GlVertexArray vertices;
    std::vector<GlBuffer> buffers;
    GlTable influences;
    GlTable deltas;
    int vertex_count = 0;
    int influence_count = 0;
  };

  GpuMesh(Gl& gl, MeshPtr mesh);

  const MeshPtr& source() const { return mesh_; }
  const Part& part(int index) const { return *parts_[index]; }

  // Gives false for an image in a format that Qt cannot read. A `colour` is in sRGB.
  bool BindTexture(const v1::Texture& texture, bool colour, int unit);

 private:
  Gl& gl_;
  MeshPtr mesh_;
  std::vector<std::unique_ptr<Part>> parts_;
  // By image and whether it is a colour. Decoded when first used.
  std::map<std::pair<uint32_t, bool>, std::optional<GlTexture>> textures_;
};

}  // namespace keyreel::editor
