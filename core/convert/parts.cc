#include "core/convert/parts.h"

#include <algorithm>
#include <cmath>

#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::convert {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

struct Influence {
  float weight;
  uint32_t joint;
};

// For each vertex, heaviest first.
using Influences = std::vector<std::vector<Influence>>;

absl::StatusOr<Influences> GatherInfluences(const aiMesh& mesh, const BoneSlots& bones) {
  Influences all(bones.empty() ? 0 : mesh.mNumVertices);
  for (const aiBone* bone : absl::MakeSpan(mesh.mBones, bones.empty() ? 0 : mesh.mNumBones)) {
    const auto slot = bones.find(ToText(bone->mName));
    if (slot == bones.end()) continue;
    for (const aiVertexWeight& weight : absl::MakeSpan(bone->mWeights, bone->mNumWeights)) {
      if (weight.mVertexId >= all.size() || !std::isfinite(weight.mWeight)) {
        return Invalid("the weights of joint ", Quoted(slot->first), " are damaged. Bind the skin again.");
      }
      if (weight.mWeight > 0) all[weight.mVertexId].push_back({weight.mWeight, slot->second});
    }
  }
  for (std::vector<Influence>& own : all) {
    std::stable_sort(own.begin(), own.end(), [](Influence a, Influence b) { return a.weight > b.weight; });
  }
  return all;
}

// Assimp marks a direction that it could not work out with NaN.
aiVector3D Known(const aiVector3D& vector) { return std::isfinite(vector.SquareLength()) ? vector : aiVector3D(); }

void Add(const aiVector3D& vector, Floats& numbers) {
  for (const float number : {vector.x, vector.y, vector.z}) numbers.Add(number);
}

bool AllWithin(const Floats& numbers, float most) {
  return std::all_of(numbers.begin(), numbers.end(), [most](float number) { return std::abs(number) <= most; });
}

class GeometryBuilder {
 public:
  GeometryBuilder(const aiMesh& mesh, const Influences& influences, absl::Span<const Target> targets)
      : mesh_(mesh), influences_(influences), targets_(targets) {
    for (const std::vector<Influence>& own : influences)
      width_ = std::max({width_, (own.size() + 3) / 4 * 4, size_t{4}});
  }

  absl::StatusOr<v1::Geometry> Build(unsigned corners) const {
    v1::Geometry geometry;
    if (corners < 3) geometry.set_topology(corners == 1 ? v1::TOPOLOGY_POINTS : v1::TOPOLOGY_LINES);
    std::vector<unsigned> kept;
    // By hash alone, so that the table stays small however many morphs there are.
    absl::flat_hash_map<size_t, uint32_t> seen;
    for (const aiFace& face : absl::MakeSpan(mesh_.mFaces, mesh_.mNumFaces)) {
      if (face.mNumIndices != corners) continue;
      for (const unsigned vertex : absl::MakeSpan(face.mIndices, corners)) {
        if (vertex >= mesh_.mNumVertices) return Invalid("a face uses a vertex that it lacks. Export the file again.");
        const std::string key = Key(vertex);
        const auto [entry, is_new] = seen.try_emplace(std::hash<std::string>()(key), kept.size());
        const bool joined = !is_new && Key(kept[entry->second]) == key;
        geometry.add_indices(joined ? entry->second : static_cast<uint32_t>(kept.size()));
        if (!joined) kept.push_back(vertex);
      }
    }
    for (unsigned set = 0; mesh_.HasTextureCoords(set); ++set) geometry.add_uv_sets();
    for (const unsigned vertex : kept) AddVertex(vertex, geometry);
    for (const Target& target : targets_) {
      v1::MorphDeltas& deltas = *geometry.add_morphs();
      AddDeltas(kept, target.positions, target.relative ? nullptr : mesh_.mVertices, *deltas.mutable_positions());
      if (mesh_.mNormals != nullptr && !target.relative) {
        AddDeltas(kept, target.normals, mesh_.mNormals, *deltas.mutable_normals());
        // Assimp normalises the normals of a shape again, even one that has none of its own.
        constexpr float kRounding = 1e-4F;
        if (AllWithin(deltas.normals(), kRounding)) deltas.clear_normals();
      }
    }
    return geometry;
  }

 private:
  // Equal for vertices that are the same in every way.
  std::string Key(unsigned vertex) const {
    std::string key;
    const auto add = [&](const auto* values) {
      if (values != nullptr) key.append(reinterpret_cast<const char*>(values + vertex), sizeof *values);
    };
    for (const aiVector3D* values : {mesh_.mVertices, mesh_.mNormals, mesh_.mTangents, mesh_.mBitangents}) add(values);
    for (const aiVector3D* values : mesh_.mTextureCoords) add(values);
    add(mesh_.mColors[0]);
    for (const Target& target : targets_) {
      add(target.positions);
      add(target.normals);
    }
    if (width_ > 0 && !influences_[vertex].empty()) {
      key.append(reinterpret_cast<const char*>(influences_[vertex].data()),
                 influences_[vertex].size() * sizeof(Influence));
    }
    return key;
  }

  void AddVertex(unsigned vertex, v1::Geometry& geometry) const {
    Add(mesh_.mVertices[vertex], *geometry.mutable_positions());
    if (mesh_.mNormals != nullptr) Add(Known(mesh_.mNormals[vertex]), *geometry.mutable_normals());
    if (mesh_.mNormals != nullptr && mesh_.HasTangentsAndBitangents()) {
      Add(Known(mesh_.mTangents[vertex]), *geometry.mutable_tangents());
      geometry.add_tangents((mesh_.mNormals[vertex] ^ mesh_.mTangents[vertex]) * mesh_.mBitangents[vertex] < 0 ? -1
                                                                                                               : 1);
    }
    for (int set = 0; set < geometry.uv_sets_size(); ++set) {
      // Assimp's origin is the image's bottom left.
      const aiVector3D uv = Known(mesh_.mTextureCoords[set][vertex]);
      geometry.mutable_uv_sets(set)->add_values(uv.x);
      geometry.mutable_uv_sets(set)->add_values(1 - uv.y);
    }
    if (mesh_.HasVertexColors(0)) {
      const aiColor4D& color = mesh_.mColors[0][vertex];
      for (const float number : {color.r, color.g, color.b, color.a}) geometry.add_colors(number);
    }
    for (size_t at = 0; at < width_; ++at) {
      const Influence influence = at < influences_[vertex].size() ? influences_[vertex][at] : Influence{};
      geometry.add_joints(influence.joint);
      geometry.add_weights(influence.weight);
    }
  }

  static void AddDeltas(const std::vector<unsigned>& kept, const aiVector3D* to, const aiVector3D* from,
                        Floats& deltas) {
    if (to == nullptr) return;
    for (const unsigned vertex : kept) Add(Known(from == nullptr ? to[vertex] : to[vertex] - from[vertex]), deltas);
    if (AllWithin(deltas, 0)) deltas.Clear();
  }

  const aiMesh& mesh_;
  const Influences& influences_;
  absl::Span<const Target> targets_;
  size_t width_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<v1::Geometry>> ToGeometries(const aiMesh& mesh, const BoneSlots& bones,
                                                       absl::Span<const Target> targets) {
  std::vector<v1::Geometry> geometries;
  if (!mesh.HasPositions() || !mesh.HasFaces()) return geometries;
  KEYREEL_ASSIGN_OR_RETURN(const Influences influences, GatherInfluences(mesh, bones));
  const GeometryBuilder builder(mesh, influences, targets);
  for (const unsigned corners : {3, 2, 1}) {
    KEYREEL_ASSIGN_OR_RETURN(v1::Geometry geometry, builder.Build(corners));
    if (!geometry.positions().empty()) geometries.push_back(std::move(geometry));
  }
  return geometries;
}

glm::dmat4 MatrixOf(const aiMatrix4x4& matrix) {
  glm::dmat4 result;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) result[column][row] = matrix[row][column];
  }
  return result;
}

std::string ToText(const aiString& text) { return ToUtf8(text.C_Str()); }

}  // namespace keyreel::convert
