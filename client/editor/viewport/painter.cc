#include "client/editor/viewport/painter.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace keyreel::editor {
namespace {

enum Unit { kBaseMap, kSurfaceMap, kEmissiveMap, kInfluences, kPalette, kMorphs, kDeltas };

// For a comparison and some thumbnails.
constexpr size_t kKeptMeshes = 6;
constexpr glm::vec3 kBackground(0.028F, 0.031F, 0.038F);

const v1::Material& PlainMaterial() {
  static const v1::Material plain = [] {
    v1::Material material;
    for (const float part : {0.7F, 0.7F, 0.7F, 1.0F}) material.add_base_color(part);
    material.set_roughness(0.6F);
    return material;
  }();
  return plain;
}

const v1::Material& MaterialOf(const v1::Mesh& mesh, const v1::MeshPart& part) {
  return part.has_material() ? mesh.materials(static_cast<int>(part.material())) : PlainMaterial();
}

glm::mat3 UvTransform(const v1::Texture& texture) {
  const auto& it = texture.uv_transform();
  if (it.empty()) return glm::mat3(1);
  const float cosine = std::cos(it[2]);
  const float sine = std::sin(it[2]);
  return {cosine * it[3], -sine * it[3], 0, sine * it[4], cosine * it[4], 0, it[0], it[1], 1};
}

}  // namespace

ScenePainter::ScenePainter(Gl& gl, QOpenGLShaderProgram& program)
    : gl_(gl),
      program_(program),
      loose_vertices_(gl),
      loose_buffer_(gl),
      palette_(gl, GL_RGBA32F),
      morphs_(gl, GL_RG32F) {
  program.bind();
  int unit = 0;
  for (const char* name : {"base_map", "surface_map", "emissive_map", "influences", "palette", "morphs", "deltas"}) {
    program.setUniformValue(name, unit++);
  }
  gl.glBindVertexArray(loose_vertices_.name());
  gl.glBindBuffer(GL_ARRAY_BUFFER, loose_buffer_.name());
  gl.glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), nullptr);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer.
  gl.glVertexAttribPointer(2, 4, GL_FLOAT, GL_FALSE, sizeof(Vertex), reinterpret_cast<void*>(offsetof(Vertex, colour)));
  gl.glEnableVertexAttribArray(0);
  gl.glEnableVertexAttribArray(2);
}

void ScenePainter::Paint(const Shot& shot) {
  gl_.glClearColor(kBackground.r, kBackground.g, kBackground.b, 1);
  gl_.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  gl_.glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  program_.bind();
  const Look& look = shot.look;
  const glm::vec3 to_light = Camera{.yaw = look.light_direction, .pitch = look.light_height}.Axes()[2];
  const glm::vec3 eye = shot.camera.Eye() - shot.camera.target;
  SetMatrix("camera", shot.camera.Matrix(static_cast<double>(shot.size.width()) / shot.size.height()));
  program_.setUniformValue("eye", eye.x, eye.y, eye.z);
  program_.setUniformValue("to_light", to_light.x, to_light.y, to_light.z);
  program_.setUniformValue("light", static_cast<float>(look.light));
  program_.setUniformValue("ambient", static_cast<float>(look.ambient));

  // The floor hides nothing, as many characters stand partly below it.
  if (look.shadow && shot.grid) PaintShadow(shot, to_light);
  SetMatrix("flatten", glm::mat4(1));
  gl_.glEnable(GL_BLEND);
  SetShading(kFlat);
  if (shot.grid) PaintVertices(FloorGrid(shot.camera), GL_LINES);

  gl_.glEnable(GL_DEPTH_TEST);
  gl_.glDepthFunc(GL_LEQUAL);
  SetShading(kLit);
  PaintFigure(shot, shot.figure, true);

  // Pushed back, a ghost shows only where it parts from the figure. Its depth goes first, to hide its own far side.
  gl_.glEnable(GL_POLYGON_OFFSET_FILL);
  gl_.glPolygonOffset(1, 16);
  for (const Ghost& ghost : shot.ghosts) {
    const QColor& colour = ghost.colour;
    SetShading(kGhost,
               {glm::pow(glm::vec3(colour.redF(), colour.greenF(), colour.blueF()), glm::vec3(2.2F)), colour.alphaF()});
    for (const GLboolean paints : {GLboolean{GL_FALSE}, GLboolean{GL_TRUE}}) {
      gl_.glColorMask(paints, paints, paints, paints);
      PaintFigure(shot, ghost.figure, false);
    }
  }
  for (const GLenum state : {GL_POLYGON_OFFSET_FILL, GL_DEPTH_TEST, GL_BLEND}) gl_.glDisable(state);
}

void ScenePainter::PaintShadow(const Shot& shot, const glm::vec3& to_light) {
  const glm::vec3 slide = to_light / to_light.y;
  glm::mat4 flatten(1);
  flatten[1] -= glm::vec4(slide, 0);
  flatten[3] -= glm::vec4(slide * static_cast<float>(shot.camera.target.y), 0);
  SetMatrix("flatten", flatten);
  SetShading(kGhost, {kBackground * 0.55F, 1});
  PaintFigure(shot, shot.figure, false);
}

void ScenePainter::SetShading(Shading shading, const glm::vec4& paint) {
  program_.setUniformValue("shading", static_cast<int>(shading));
  program_.setUniformValue("paint", paint.r, paint.g, paint.b, paint.a);
}

void ScenePainter::SetMatrix(const char* name, const glm::mat4& matrix) {
  gl_.glUniformMatrix4fv(program_.uniformLocation(name), 1, GL_FALSE, glm::value_ptr(matrix));
}

void ScenePainter::SetMaterial(const v1::Material& material, GpuMesh* mesh) {
  const glm::vec4 base = material.base_color().empty() ? glm::vec4(1) : glm::make_vec4(material.base_color().data());
  const glm::vec3 glow = material.emissive().empty() ? glm::vec3(0) : glm::make_vec3(material.emissive().data());
  program_.setUniformValue("base_colour", base.r, base.g, base.b, base.a);
  program_.setUniformValue("emissive", glow.r, glow.g, glow.b);
  program_.setUniformValue("metallic", material.metallic());
  program_.setUniformValue("roughness", material.roughness());
  program_.setUniformValue("cutoff", material.alpha_mode() == v1::ALPHA_MODE_MASK ? material.alpha_cutoff() : -1.0F);
  program_.setUniformValue("blends", material.alpha_mode() == v1::ALPHA_MODE_BLEND);
  gl_.glUniformMatrix3fv(program_.uniformLocation("uv_transform"), 1, GL_FALSE,
                         glm::value_ptr(UvTransform(material.base_color_texture())));
  int maps = 0;
  const auto bind = [&](bool has, const v1::Texture& texture, Unit unit) {
    if (has && mesh != nullptr && mesh->BindTexture(texture, unit != kSurfaceMap, unit)) maps |= 1 << unit;
  };
  bind(material.has_base_color_texture(), material.base_color_texture(), kBaseMap);
  bind(material.has_metallic_roughness_texture(), material.metallic_roughness_texture(), kSurfaceMap);
  bind(material.has_emissive_texture(), material.emissive_texture(), kEmissiveMap);
  program_.setUniformValue("maps", maps);
}

void ScenePainter::PaintFigure(const Shot& shot, const Figure& figure, bool lit) {
  for (const Figure& other : figure.company) PaintFigure(shot, other, lit);
  if (!shot.mesh || !figure.character->mesh) {
    SetMaterial(PlainMaterial(), nullptr);
    return PaintVertices(SolidBones(figure, shot.camera.target), GL_TRIANGLES);
  }
  GpuMesh& uploaded = Uploaded(figure.character->mesh);
  const v1::Mesh& mesh = figure.character->mesh->data();
  const JointIndex joints = IndexJoints(figure.skeleton());
  const glm::dmat4 centre = glm::translate(glm::dmat4(1), -shot.camera.target);
  const std::vector<std::vector<glm::dmat4>> palettes = SkinPalettes(mesh, joints, figure.world);
  // What is see-through goes over the rest.
  for (const bool blends : {false, true}) {
    for (int index = 0; index < mesh.parts_size(); ++index) {
      const v1::MeshPart& part = mesh.parts(index);
      const v1::Material& material = MaterialOf(mesh, part);
      if ((material.alpha_mode() == v1::ALPHA_MODE_BLEND) != blends) continue;
      if (lit) SetMaterial(material, &uploaded);
      const bool held = !part.joint().empty() && !part.has_skin();
      SetMatrix("rigid", centre * (held ? figure.world[joints.at(part.joint())] : figure.placement).Matrix());
      if (part.has_skin()) {
        std::vector<glm::mat4> palette;
        for (const glm::dmat4& matrix : palettes[part.skin()]) palette.emplace_back(centre * matrix);
        palette_.Set(palette);
      }
      PaintPart(figure, part, uploaded.part(index));
    }
  }
}

void ScenePainter::PaintPart(const Figure& figure, const v1::MeshPart& part, const GpuMesh::Part& uploaded) {
  std::vector<glm::vec2> morphs;
  for (int morph = 0; morph < part.morphs_size(); ++morph) {
    const auto curve = figure.curves.find(part.morphs(morph).curve());
    const float weight = curve == figure.curves.end() ? part.morphs(morph).default_weight() : curve->second;
    if (weight != 0) morphs.emplace_back(morph, weight);
  }
  morphs_.Set(morphs);
  morphs_.Bind(kMorphs);
  palette_.Bind(kPalette);
  uploaded.influences.Bind(kInfluences);
  uploaded.deltas.Bind(kDeltas);
  program_.setUniformValue("morph_count", static_cast<int>(morphs.size()));
  program_.setUniformValue("vertex_count", uploaded.vertex_count);
  program_.setUniformValue("influence_count", uploaded.influence_count);
  gl_.glBindVertexArray(uploaded.vertices.name());
  program_.setAttributeValue(1, 0.0F, 0.0F, 0.0F);
  program_.setAttributeValue(2, 1.0F, 1.0F, 1.0F, 1.0F);
  const v1::Geometry& geometry = part.geometry();
  const GLenum mode = geometry.topology() == v1::TOPOLOGY_LINES    ? GL_LINES
                      : geometry.topology() == v1::TOPOLOGY_POINTS ? GL_POINTS
                                                                   : GL_TRIANGLES;
  if (geometry.indices().empty()) return gl_.glDrawArrays(mode, 0, uploaded.vertex_count);
  gl_.glDrawElements(mode, geometry.indices_size(), GL_UNSIGNED_INT, nullptr);
}

void ScenePainter::PaintVertices(const std::vector<Vertex>& vertices, GLenum mode) {
  SetMatrix("rigid", glm::mat4(1));
  program_.setUniformValue("morph_count", 0);
  program_.setUniformValue("influence_count", 0);
  gl_.glBindVertexArray(loose_vertices_.name());
  program_.setAttributeValue(1, 0.0F, 0.0F, 0.0F);
  Fill<Vertex>(gl_, GL_ARRAY_BUFFER, loose_buffer_, vertices);
  gl_.glDrawArrays(mode, 0, static_cast<GLsizei>(vertices.size()));
}

GpuMesh& ScenePainter::Uploaded(const MeshPtr& mesh) {
  const auto found =
      std::find_if(meshes_.begin(), meshes_.end(), [&](const GpuMesh& it) { return it.source() == mesh; });
  if (found == meshes_.end()) {
    meshes_.emplace_front(gl_, mesh);
  } else {
    meshes_.splice(meshes_.begin(), meshes_, found);
  }
  if (meshes_.size() > kKeptMeshes) meshes_.pop_back();
  return meshes_.front();
}

}  // namespace keyreel::editor
