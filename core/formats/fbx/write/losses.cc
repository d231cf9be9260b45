#include "core/formats/fbx/write/losses.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/formats/fbx/write/takes.h"
#include "core/formats/fbx/write/tolerances.h"
#include "core/formats/losses.h"
#include "core/formats/timecode.h"
#include "core/model/text.h"

namespace keyreel::fbx_writer {
namespace {

constexpr uint32_t kGlNearest = 9728;
constexpr uint32_t kGlMirroredRepeat = 33648;

using Losses = std::set<std::string>;

void FindInMaterial(const v1::Material& material, Losses& losses) {
  if (material.has_metallic_roughness_texture()) losses.emplace("metallic-roughness textures");
  if (material.has_occlusion_texture()) losses.emplace("occlusion textures");
  if (material.alpha_mode() == v1::ALPHA_MODE_MASK) losses.emplace("alpha cutoffs");
  if (material.double_sided()) losses.emplace("which materials are double-sided");
  if (!material.extensions().empty()) losses.emplace("material extensions");
  for (const v1::Texture* texture :
       {&material.base_color_texture(), &material.normal_texture(), &material.emissive_texture()}) {
    if (texture->mag_filter() == kGlNearest) losses.emplace("texture filters");
    if (texture->wrap_s() == kGlMirroredRepeat || texture->wrap_t() == kGlMirroredRepeat) {
      losses.emplace("the mirroring of textures");
    }
    if (!texture->uv_transform().empty() && texture->uv_transform(2) != 0) losses.emplace("the rotation of textures");
  }
}

void FindInMesh(const v1::Mesh& mesh, Losses& losses) {
  for (const v1::MeshPart& part : mesh.parts()) {
    if (part.geometry().topology() != v1::TOPOLOGY_UNSPECIFIED) losses.emplace("lines and points");
    if (!part.geometry().tangents().empty()) losses.emplace("the mesh's tangents");
  }
  for (const v1::Material& material : mesh.materials()) FindInMaterial(material, losses);
}

void WarnOfFrameRates(const Document& document, const Layout& layout, Warnings& warnings) {
  const double rate = layout.frame_rate.PerSecond();
  const auto other = std::find_if(document.clips.begin(), document.clips.end(),
                                  [rate](const Clip& clip) { return clip.frame_rate.PerSecond() != rate; });
  if (other == document.clips.end()) return;
  warnings.push_back(absl::StrCat("an FBX file has one frame rate, here ", rate, ", so a clip such as ",
                                  Quoted(other->name), " loses its own, ", other->frame_rate.PerSecond(),
                                  ". It plays at the same speed."));
}

void WarnOfNames(const Layout& layout, Warnings& warnings) {
  const auto has_nul = [](const std::string& name) { return name.find('\0') != std::string::npos; };
  if (std::any_of(layout.take_names.begin(), layout.take_names.end(), has_nul) ||
      std::any_of(layout.nodes.begin(), layout.nodes.end(), [&](const Node& it) { return has_nul(it.joint.name); })) {
    warnings.emplace_back("an FBX name cannot hold a NUL character, so each is written as an underscore.");
  }
}

void WarnOfRounding(const Document& document, const Layout& layout, Warnings& warnings) {
  for (const Clip& clip : document.clips) {
    const double metres = RoundingError(document.skeleton, layout.joints, clip);
    if (metres <= kPromisedError) continue;
    warnings.push_back(
        absl::StrFormat("clip %s reaches too far for FBX's single-precision keys to keep it within 0.01 cm: a joint "
                        "may be off by up to "
                        "about %.2g cm. A .glb file keeps the keys as they are.",
                        Quoted(clip.name), 100 * metres));
  }
}

}  // namespace

void WarnOfLosses(const Document& document, const Layout& layout, Warnings& warnings) {
  Losses losses;
  Document unwritten = document;
  for (Clip& clip : unwritten.clips) {
    if (!KeepsFirstFrame(clip, layout.frame_rate)) {
      losses.emplace("the first frame's number");
    } else if (clip.timecode == Timecode(clip.first_frame, layout.frame_rate, false)) {
      // The take's start says as much.
      clip.timecode.clear();
    }
  }
  for (std::string& loss : BeyondAnimation(unwritten)) losses.insert(std::move(loss));
  if (document.mesh) FindInMesh(document.mesh->data(), losses);
  if (!losses.empty()) {
    warnings.push_back(
        absl::StrCat("left out of the FBX file: ", absl::StrJoin(losses, ", "), ". A .keyreel file keeps everything."));
  }
  WarnOfFrameRates(document, layout, warnings);
  WarnOfNames(layout, warnings);
  WarnOfRounding(document, layout, warnings);
}

}  // namespace keyreel::fbx_writer
