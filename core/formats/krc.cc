#include "core/formats/krc.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "core/formats/selection.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/codec/krc_file.h"
#include "keyreel/cook/cook.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

void DropUnknownPresets(const v1::ProjectSettings& project, v1::ClipSettings& settings, Warnings& warnings) {
  const auto lacks = [&](const auto& presets, absl::string_view kind, const std::string& name) {
    if (absl::c_any_of(presets, [&](const auto& preset) { return preset.name() == name; })) return false;
    warnings.push_back(absl::StrCat("the ", kind, " preset ", Quoted(name),
                                    " is not known here, so the default is used. ",
                                    "Store the clip in the project that has it, and get it from there."));
    return true;
  };
  const v1::ProjectSettings all = WithBuiltIns(project);
  if (lacks(all.bone_presets(), "bone", settings.bone_compression_settings()))
    settings.clear_bone_compression_settings();
  if (lacks(all.curve_presets(), "curve", settings.curve_compression_settings()))
    settings.clear_curve_compression_settings();
}

}  // namespace

absl::StatusOr<Document> ReadKrc(const ByteSource& bytes, const std::filesystem::path& /*path*/,
                                 const ReadOptions& /*options*/, Warnings& /*warnings*/) {
  if (bytes.size() > 2 * kMaxClipBytes) return Invalid("it is larger than a .krc file can be. Check its extension.");
  KEYREEL_ASSIGN_OR_RETURN(const std::string file, bytes.Read(0, bytes.size()));
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, DecodeKrc(file));
  return ToDocument(std::move(bundle));
}

absl::Status WriteKrc(const Document& document, const WriteOptions& /*options*/, ByteSink& sink, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, OnlyBundle(document));
  if (!bundle.clip) return Invalid("a .krc file holds a clip, and this is not one. Use .keyreel.");
  if (bundle.mesh) warnings.emplace_back("the mesh is left out, as a .krc file holds none.");
  if (!bundle.clip->compressed) KEYREEL_RETURN_IF_ERROR(CookForKrc({}, "default", bundle, warnings));
  KEYREEL_ASSIGN_OR_RETURN(const std::string file, EncodeKrc(bundle));
  return sink.Write(file);
}

absl::Status CookForKrc(const v1::ProjectSettings& project, absl::string_view platform, Bundle& bundle,
                        Warnings& warnings) {
  Clip planned = *bundle.clip;
  DropUnknownPresets(project, planned.settings, warnings);
  KEYREEL_ASSIGN_OR_RETURN(const CookPlan plan, PlanCook(planned, project, platform));
  KEYREEL_ASSIGN_OR_RETURN(Compressed result, CookClip(bundle.skeleton, *bundle.clip, plan));
  const bool thinned = plan.compress.frame_rate || plan.compress.frame_count;
  const std::string where = thinned ? absl::StrCat(", at the ", result.report.frames, " frames that are kept") : "";
  warnings.push_back(plan.strip_tracks ? "its tracks are stripped for a dedicated server."
                                       : absl::StrCat("the keys are compressed to within ", result.report.bound, " m",
                                                      where, ". `keyreel compress` takes another bound."));
  bundle.clip = std::move(result.clip);
  return absl::OkStatus();
}

absl::Status DecompressClips(Document& document) {
  for (Clip& clip : document.clips) {
    if (!clip.compressed) continue;
    KEYREEL_ASSIGN_OR_RETURN(clip, Decompress(document.skeleton, clip));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
