// Any bytes are refused, or give a valid document whose Models refer only to what is there.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/formats/fbx/read/animation.h"

namespace keyreel {
namespace {

void Check(const std::string& bytes) {
  // The length picks the options, so that any FBX file is a seed as it is.
  ReadOptions options;
  if (bytes.size() % 2 == 1) options.import.set_range("animated");
  options.import.set_preserve_local_transform(bytes.size() % 7 == 1);
  Warnings warnings;
  const auto animation = ReadFbxAnimation(MemoryBytes(bytes), options, warnings);
  if (!animation.ok()) return;
  const Skeleton& skeleton = animation->document.skeleton;
  if (!Validate(skeleton).ok()) std::abort();
  for (const Clip& clip : animation->document.clips) {
    if (!Validate(clip, skeleton).ok()) std::abort();
  }
  const JointIndex joints = IndexJoints(skeleton);
  int index = 0;
  for (const FbxModel& model : animation->models) {
    if (model.parent >= index++ || !(model.joint.empty() || joints.contains(model.joint))) std::abort();
    for (const FbxCluster& cluster : model.clusters) {
      if (animation->models.at(cluster.model).joint.empty()) std::abort();
    }
  }
}

}  // namespace
}  // namespace keyreel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
