#include "client/editor/viewport/gpu_mesh.h"

#include <QImage>

#include <glm/glm.hpp>

namespace keyreel::editor {
namespace {

// More than a viewport can show, and within what every OpenGL 3.3 driver takes.
constexpr int kMaxTextureSide = 2048;

std::unique_ptr<GpuMesh::Part> Upload(Gl& gl, const v1::Mesh& mesh, const v1::MeshPart& source) {
  const v1::Geometry& geometry = source.geometry();
  auto part = std::make_unique<GpuMesh::Part>(gl);
  part->vertex_count = geometry.positions_size() / 3;
  gl.glBindVertexArray(part->vertices.name());
  const auto attribute = [&](GLuint location, int width, absl::Span<const float> numbers) {
    if (numbers.empty()) return;
    Fill(gl, GL_ARRAY_BUFFER, part->buffers.emplace_back(gl), numbers);
    gl.glVertexAttribPointer(location, width, GL_FLOAT, GL_FALSE, 0, nullptr);
    gl.glEnableVertexAttribArray(location);
  };
  attribute(0, 3, geometry.positions());
  attribute(1, 3, geometry.normals());
  attribute(2, 4, geometry.colors());
  const auto uv_set = static_cast<int>(
      source.has_material() ? mesh.materials(static_cast<int>(source.material())).base_color_texture().uv_set() : 0);
  if (uv_set < geometry.uv_sets_size()) attribute(3, 2, geometry.uv_sets(uv_set).values());
  Fill<uint32_t>(gl, GL_ELEMENT_ARRAY_BUFFER, part->buffers.emplace_back(gl), geometry.indices());

  if (source.has_skin() && part->vertex_count > 0) {
    part->influence_count = geometry.weights_size() / part->vertex_count;
    std::vector<glm::vec2> influences;
    influences.reserve(geometry.weights_size());
    for (int at = 0; at < geometry.weights_size(); ++at) {
      influences.emplace_back(geometry.weights(at) == 0 ? 0 : geometry.joints(at), geometry.weights(at));
    }
    part->influences.Set(influences);
  }
  std::vector<glm::vec4> deltas;
  for (const v1::MorphDeltas& morph : geometry.morphs()) {
    for (int at = 0; at < 3 * part->vertex_count; at += 3) {
      for (const auto* numbers : {&morph.positions(), &morph.normals()}) {
        deltas.push_back(numbers->empty() ? glm::vec4(0)
                                          : glm::vec4(numbers->Get(at), numbers->Get(at + 1), numbers->Get(at + 2), 0));
      }
    }
  }
  part->deltas.Set(deltas);
  return part;
}

}  // namespace

GpuMesh::GpuMesh(Gl& gl, MeshPtr mesh) : gl_(gl), mesh_(std::move(mesh)) {
  for (const v1::MeshPart& part : mesh_->data().parts()) parts_.push_back(Upload(gl, mesh_->data(), part));
}

bool GpuMesh::BindTexture(const v1::Texture& texture, bool colour, int unit) {
  gl_.glActiveTexture(GL_TEXTURE0 + unit);
  const auto [entry, first_use] = textures_.try_emplace({texture.image(), colour});
  if (first_use) {
    QImage image = QImage::fromData(QByteArrayView(mesh_->data().images(static_cast<int>(texture.image())).data()));
    if (image.isNull()) return false;
    image = image
                .scaled(image.size().boundedTo({kMaxTextureSide, kMaxTextureSide}), Qt::IgnoreAspectRatio,
                        Qt::SmoothTransformation)
                .convertToFormat(QImage::Format_RGBA8888);
    gl_.glBindTexture(GL_TEXTURE_2D, entry->second.emplace(gl_).name());
    gl_.glTexImage2D(GL_TEXTURE_2D, 0, colour ? GL_SRGB8_ALPHA8 : GL_RGBA8, image.width(), image.height(), 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, image.constBits());
    gl_.glGenerateMipmap(GL_TEXTURE_2D);
  }
  if (!entry->second) return false;
  gl_.glBindTexture(GL_TEXTURE_2D, entry->second->name());
  const auto set = [&](GLenum name, uint32_t value, GLint otherwise) {
    gl_.glTexParameteri(GL_TEXTURE_2D, name, value == 0 ? otherwise : static_cast<GLint>(value));
  };
  set(GL_TEXTURE_MIN_FILTER, texture.min_filter(), GL_LINEAR_MIPMAP_LINEAR);
  set(GL_TEXTURE_MAG_FILTER, texture.mag_filter(), GL_LINEAR);
  set(GL_TEXTURE_WRAP_S, texture.wrap_s(), GL_REPEAT);
  set(GL_TEXTURE_WRAP_T, texture.wrap_t(), GL_REPEAT);
  return true;
}

}  // namespace keyreel::editor
