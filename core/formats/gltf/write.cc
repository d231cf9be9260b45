#include <exception>

#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/gltf.h"
#include "core/formats/gltf/output.h"
#include "core/formats/gltf/plain_scale.h"
#include "core/formats/gltf/playable.h"
#include "core/formats/gltf/write_clips.h"
#include "core/formats/gltf/write_mesh.h"
#include "core/model/messages.h"
#include "core/platform/status.h"

namespace keyreel {
namespace gltf {
namespace {

void WriteJoints(const Skeleton& plain, Output& output) {
  Json& root = output.json();
  root["scene"] = 0;
  for (const Joint& joint : plain.joints) {
    Json node;
    node["name"] = joint.name;
    for (const v1::Channel channel : kChannels) {
      const std::vector<float> value = PartOf(joint.rest, channel);
      // By bits, as a negative zero is part of the digest.
      if (BytesOf(value) != BytesOf(PartOf({}, channel))) node[std::string(ChannelName(channel))] = value;
    }
    const size_t index = output.Add("nodes", std::move(node));
    (joint.parent == Joint::kNoParent ? root["scenes"][0]["nodes"] : root["nodes"][joint.parent]["children"])
        .push_back(index);
  }
}

absl::Status Write(const Document& document, Packing packing, ByteSink& sink, Warnings& warnings) {
  Output output(warnings);
  Json& asset = output.json()["asset"];
  asset["version"] = "2.0";
  asset["generator"] = std::string(kGenerator);
  MakeOurExtras(asset)["version"] = kExtrasVersion;
  const Skeleton plain = PlainSkeleton(document.skeleton);
  WriteJoints(plain, output);
  if (plain != document.skeleton) {
    KEYREEL_ASSIGN_OR_RETURN(MakeOurExtras(output.json()["scenes"][0]), MessageToJson(ToMessage(document.skeleton)));
  }
  std::vector<MorphedNode> morphed;
  if (document.mesh) {
    morphed = WriteMesh(*document.mesh, plain, output);
  } else {
    WriteBareSkin(plain, output);
  }
  KEYREEL_RETURN_IF_ERROR(WriteClips(document, plain, morphed, output));
  return output.Finish(packing, sink);
}

absl::Status WriteWithoutThrowing(const Document& document, Packing packing, ByteSink& sink, Warnings& warnings) {
  try {
    return Write(document, packing, sink, warnings);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("there is not enough memory to write it. Export fewer clips, or free some.");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("it could not be written as glTF: ", error.what()));
  }
}

}  // namespace
}  // namespace gltf

absl::Status WriteGltf(const Document& document, const WriteOptions& /*options*/, ByteSink& sink, Warnings& warnings) {
  return gltf::WriteWithoutThrowing(document, gltf::Packing::kDataUri, sink, warnings);
}

absl::Status WriteGlb(const Document& document, const WriteOptions& /*options*/, ByteSink& sink, Warnings& warnings) {
  return gltf::WriteWithoutThrowing(document, gltf::Packing::kGlb, sink, warnings);
}

}  // namespace keyreel
