#include "core/formats/import_options.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/edit/cut.h"
#include "core/edit/joint_match.h"
#include "core/edit/placing.h"
#include "core/edit/timing.h"
#include "core/formats/frame_rate.h"
#include "core/model/message_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/timeline.h"

namespace keyreel {
namespace {

struct FrameRange {
  int32_t first = 0;
  // Absent for the clip's own last frame.
  std::optional<int32_t> last;
};

std::optional<FrameRange> ParseFrames(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> ends = absl::StrSplit(text, absl::MaxSplits(':', 1));
  FrameRange range;
  if (!absl::SimpleAtoi(ends.first, &range.first)) return std::nullopt;
  if (ends.second == "end") return range;
  if (!absl::SimpleAtoi(ends.second, &range.last.emplace())) return std::nullopt;
  return range.first <= range.last ? std::optional(range) : std::nullopt;
}

absl::StatusOr<Clip> CutFrames(const Clip& clip, FrameRange range, Warnings& warnings) {
  const int64_t last = clip.first_frame + std::llround(clip.length * clip.frame_rate.PerSecond());
  const std::string has = absl::StrCat("clip ", Quoted(clip.name), " has frames ", clip.first_frame, " to ", last);
  const int64_t until = range.last ? *range.last : last;
  if (range.first > last || until < clip.first_frame) return Invalid(has, ". Give a range within those.");
  if (range.first < clip.first_frame || until > last)
    warnings.push_back(has + ", and holds its pose before and after them.");
  return Cut(clip, clip.frame_rate.Seconds(range.first - clip.first_frame),
             clip.frame_rate.Seconds(until - clip.first_frame), CurvedSpans::kKeepWhole);
}

size_t CountOpaque(const Clip& clip) {
  return std::count_if(clip.keyframes.begin(), clip.keyframes.end(),
                       [](const v1::KeyframeRecord& keyframe) { return !keyframe.opaque().empty(); });
}

absl::Status ApplyTiming(const v1::ImportOptions& options, const Document& document, Clip& clip, Warnings& warnings) {
  const size_t opaque = CountOpaque(clip);
  if (const std::optional<FrameRange> range = ParseFrames(options.range())) {
    KEYREEL_ASSIGN_OR_RETURN(clip, CutFrames(clip, *range, warnings));
  } else if (options.range() == "animated" && !document.has_takes) {
    KEYREEL_ASSIGN_OR_RETURN(clip, Cut(clip, FirstKeyTime(clip), LastKeyTime(clip), CurvedSpans::kKeepWhole));
  }
  if (CountOpaque(clip) < opaque) {
    warnings.push_back(absl::StrCat("clip ", Quoted(clip.name), " lost the authoring tool's own data, such as tags, ",
                                    "that keyframes outside the range held."));
  }
  if (options.use_default_sample_rate()) {
    KEYREEL_ASSIGN_OR_RETURN(clip, Resample(clip, {30, 1}));
  } else if (options.has_custom_sample_rate() && options.custom_sample_rate() == 0) {
    const auto known = document.key_rates.find(clip.name);
    KEYREEL_ASSIGN_OR_RETURN(clip,
                             Resample(clip, known != document.key_rates.end() ? known->second : DetectRate(clip)));
  } else if (options.has_custom_sample_rate()) {
    KEYREEL_ASSIGN_OR_RETURN(const FrameRate rate, TypedFrameRate(options.custom_sample_rate()));
    KEYREEL_ASSIGN_OR_RETURN(clip, Resample(clip, rate));
  }
  return absl::OkStatus();
}

bool IsZero(const Track& curve) {
  const Keys& keys = curve.keys();
  const auto zero = [](const std::vector<float>& numbers) {
    return std::all_of(numbers.begin(), numbers.end(), [](float number) { return number == 0; });
  };
  return zero(keys.values) && zero(keys.in_tangents) && zero(keys.out_tangents);
}

void DropZeroCurves(Clip& clip, std::vector<std::string>& dropped) {
  std::erase_if(clip.curves, [&](const auto& curve) {
    if (!IsZero(*curve.second)) return false;
    dropped.push_back(curve.first);
    return true;
  });
}

bool IsAttribute(v1::CurveKind kind) { return kind == v1::CURVE_KIND_ATTRIBUTE || kind == v1::CURVE_KIND_MATERIAL; }

bool DrivesMaterial(const v1::ImportOptions& options, const std::string& name) {
  const auto& suffixes = options.material_curve_suffixes();
  return options.set_material_curve_type() ||
         std::any_of(suffixes.begin(), suffixes.end(),
                     [&](const std::string& suffix) { return absl::EndsWithIgnoreCase(name, suffix); });
}

absl::Status ApplyToCurves(const v1::ImportOptions& options, Clip& clip) {
  if (!options.custom_attributes()) clip.attributes.clear();
  std::erase_if(clip.curves, [&](const auto& curve) {
    return !options.custom_attributes() && IsAttribute(KindOfCurve(clip, curve.first));
  });
  std::erase_if(clip.curve_kinds, [&](const auto& kind) { return !clip.curves.contains(kind.first); });
  for (auto& [name, curve] : clip.curves) {
    if (!IsAttribute(KindOfCurve(clip, name))) continue;
    if (DrivesMaterial(options, name)) clip.curve_kinds[name] = v1::CURVE_KIND_MATERIAL;
    if (options.remove_redundant_keys()) {
      KEYREEL_ASSIGN_OR_RETURN(curve, RemoveRedundantKeys(*curve));
    }
  }
  return absl::OkStatus();
}

// A bone is a joint that a skin uses, or that is animated and holds no mesh of its own.
absl::Status DropMeshesUnderBones(Document& document) {
  v1::Mesh data = document.mesh->data();
  absl::flat_hash_set<std::string> under;
  for (const Clip& clip : document.clips) {
    for (const auto& [target, track] : clip.tracks) under.insert(target.joint);
  }
  for (const v1::MeshPart& part : data.parts()) under.erase(part.joint());
  for (const v1::Skin& skin : data.skins()) under.insert(skin.joints().begin(), skin.joints().end());
  const std::vector<Joint>& joints = document.skeleton.joints;
  for (const Joint& joint : joints) {
    if (joint.parent != Joint::kNoParent && under.contains(joints[joint.parent].name)) under.insert(joint.name);
  }
  auto& parts = *data.mutable_parts();
  parts.erase(
      std::remove_if(parts.begin(), parts.end(),
                     [&](const v1::MeshPart& part) { return !part.has_skin() && under.contains(part.joint()); }),
      parts.end());
  KEYREEL_ASSIGN_OR_RETURN(document.mesh, parts.empty() ? MeshPtr() : Mesh::Create(std::move(data)));
  return absl::OkStatus();
}

Placement PlacementOf(const v1::ImportOptions& options) {
  Placement placement{.scale = options.import_uniform_scale()};
  const auto turn = [&](int axis, double degrees) {
    if (degrees != 0)
      placement.rotation = glm::angleAxis(glm::radians(degrees), glm::dmat3(1)[axis]) * placement.rotation;
  };
  if (options.force_front_x_axis()) turn(1, 90);
  for (int axis = 0; axis < options.import_rotation_size(); ++axis) turn(axis, options.import_rotation(axis));
  for (int axis = 0; axis < options.import_translation_size(); ++axis) {
    placement.translation[axis] = options.import_translation(axis);
  }
  return placement;
}

absl::Status ApplyPlacement(const Placement& placement, Document& document) {
  if (placement == Placement()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(document.skeleton, Place(placement, std::move(document.skeleton)));
  for (Clip& clip : document.clips) {
    KEYREEL_ASSIGN_OR_RETURN(clip, Place(placement, std::move(clip), document.skeleton));
  }
  if (document.mesh) {
    KEYREEL_ASSIGN_OR_RETURN(document.mesh, Place(placement, *document.mesh));
  }
  return Validate(document.skeleton);
}

}  // namespace

absl::Status CheckUnit(double metres) {
  if (std::isfinite(metres) && metres >= 1e-9 && metres <= 1e9) return absl::OkStatus();
  return Invalid("a unit of ", metres, " metres is not usable. Give a positive length, such as 0.01 for centimetres.");
}

absl::Status ValidateImportOptions(const v1::ImportOptions& options) {
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(options));
  if (options.range() != "exported" && options.range() != "animated" && !ParseFrames(options.range())) {
    return Invalid("the range ", Quoted(options.range()),
                   " is not exported, animated, or frames in order such as 10:40 or 1:end.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckUnit(options.unit()));
  if (!options.clip().empty() && options.has_clip_index()) return Invalid("pick a clip by name or by index, not both.");
  if (options.use_default_sample_rate() && options.has_custom_sample_rate()) {
    return Invalid("give the default sample rate or a custom one, not both.");
  }
  if (options.custom_sample_rate() != 0) KEYREEL_RETURN_IF_ERROR(TypedFrameRate(options.custom_sample_rate()).status());
  for (const int numbers : {options.import_translation_size(), options.import_rotation_size()}) {
    if (numbers != 0 && numbers != 3)
      return Invalid("an import translation or rotation needs three numbers, as in 0,90,0.");
  }
  if (options.import_uniform_scale() <= 0) return Invalid("the import scale must be above 0.");
  const auto& suffixes = options.material_curve_suffixes();
  if (std::count(suffixes.begin(), suffixes.end(), "") > 0) return Invalid("a material curve suffix is empty.");
  if (std::count(options.exclude().begin(), options.exclude().end(), "") > 0)
    return Invalid("a name to exclude is empty.");
  return ParseRenames({options.rename().begin(), options.rename().end()}).status();
}

absl::Status ApplyImportOptions(const v1::ImportOptions& options, Document& document, Warnings& warnings) {
  if (!options.mesh()) document.mesh = nullptr;
  if (document.mesh && !options.meshes_in_bone_hierarchy()) KEYREEL_RETURN_IF_ERROR(DropMeshesUnderBones(document));
  for (Clip& clip : document.clips) {
    if (IsEmpty(clip)) continue;
    KEYREEL_RETURN_IF_ERROR(ApplyTiming(options, document, clip, warnings));
    if (!options.bone_tracks()) {
      clip.tracks.clear();
      clip.keyframes.clear();
    }
    if (options.drop_zero_curves()) DropZeroCurves(clip, document.zero_curves[clip.name]);
    KEYREEL_RETURN_IF_ERROR(ApplyToCurves(options, clip));
  }
  return ApplyPlacement(PlacementOf(options), document);
}

}  // namespace keyreel
