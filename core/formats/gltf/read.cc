#include <exception>

#include "core/formats/bind_pose.h"
#include "core/formats/gltf/bind_pose.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/gltf.h"
#include "core/formats/gltf/read_clips.h"
#include "core/formats/gltf/read_mesh.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace gltf {
namespace {

// Where the nodes are held away from the rest pose, gives each clip a key that holds them there.
absl::Status KeyHeldPose(Input& input, const Skeleton& held, Document& document) {
  constexpr uint64_t kEntryBytes = 96;
  KEYREEL_ASSIGN_OR_RETURN(const auto keys, HeldPoseKeys(held, document.skeleton));
  uint64_t bytes = 0;
  for (const auto& [target, key] : keys) bytes += kEntryBytes + target.joint.size();
  bool kept = keys.empty();
  for (Clip& clip : document.clips) {
    if (IsEmpty(clip)) continue;
    KEYREEL_RETURN_IF_ERROR(input.Spend(bytes));
    clip.tracks.insert(keys.begin(), keys.end());
    kept = true;
  }
  if (!kept) input.Warn("its joints are posed, but it has no clip to keep that in, so they take their bind pose.");
  return absl::OkStatus();
}

absl::StatusOr<Document> Read(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                              Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(bytes, path, options.mesh, warnings));
  KEYREEL_ASSIGN_OR_RETURN(const Hierarchy hierarchy, ReadHierarchy(*input));
  KEYREEL_ASSIGN_OR_RETURN(const bool intact, IsIntact(*input, hierarchy));
  Document document{.skeleton = hierarchy.skeleton};
  KEYREEL_ASSIGN_OR_RETURN(document.clips, ReadClips(*input, hierarchy, intact, ToUtf8(path.stem().string())));
  // Keyreel writes the rest pose into the nodes, whatever pose a mesh was bound in.
  if (!intact) {
    KEYREEL_ASSIGN_OR_RETURN(document.skeleton, ReadBindPose(*input, hierarchy));
    KEYREEL_RETURN_IF_ERROR(KeyHeldPose(*input, hierarchy.skeleton, document));
  }
  ReadSkeletonExtras(*input, intact, document.skeleton);
  if (options.mesh) {
    KEYREEL_ASSIGN_OR_RETURN(document.mesh, ReadMesh(*input, hierarchy));
  }
  document.side_files = input->side_files();
  return document;
}

}  // namespace
}  // namespace gltf

absl::StatusOr<Document> ReadGltf(const ByteSource& bytes, const std::filesystem::path& path,
                                  const ReadOptions& options, Warnings& warnings) {
  try {
    return gltf::Read(bytes, path, options, warnings);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("there is not enough memory to read it. Split it, or free some.");
  } catch (const std::exception& error) {
    return Invalid("it is not valid glTF: ", Quoted(error.what()), ". Export it again.");
  }
}

}  // namespace keyreel
