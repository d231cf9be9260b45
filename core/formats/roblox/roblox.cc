#include "core/formats/roblox/roblox.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "core/formats/roblox/binary.h"
#include "core/formats/roblox/clips.h"
#include "core/formats/roblox/opaque.h"
#include "core/formats/roblox/rerig.h"
#include "core/formats/roblox/xml.h"
#include "core/formats/selection.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace roblox {
namespace {

// Each clip takes time for every joint, whether it moves it or not.
constexpr uint64_t kMaxClipJoints = uint64_t{1} << 21;
// A file's curves may make this many keys, and some more for each of its bytes.
constexpr uint64_t kFreeCurveKeys = 100000;
constexpr uint64_t kCurveKeysPerByte = 64;
constexpr uint64_t kMaxCurveKeys = 16000000;

const Rig* BuiltInRig(absl::string_view name) {
  if (absl::EqualsIgnoreCase(name, "r6")) return &R6();
  return absl::EqualsIgnoreCase(name, "r15") ? &R15() : nullptr;
}

absl::StatusOr<Bundle> ToBundle(const Rig& rig, bool mesh) {
  const std::string label = rig.skeleton.placeholder ? "the tree of Poses" : "the rig " + Quoted(rig.name);
  KEYREEL_RETURN_IF_ERROR(About(label, Validate(rig.skeleton)));
  Bundle bundle{.skeleton = rig.skeleton};
  if (mesh) {
    KEYREEL_ASSIGN_OR_RETURN(bundle.mesh, About(label, BlockyBody(rig)));
  }
  return bundle;
}

bool NamesRig(const ReadOptions& options) { return options.rig != nullptr || !options.import.rig().empty(); }

absl::StatusOr<Bundle> NamedRig(const ReadOptions& options) {
  if (options.rig != nullptr) {
    KEYREEL_RETURN_IF_ERROR(About("the rig", Validate(options.rig->skeleton)));
    return Bundle{.skeleton = options.rig->skeleton, .mesh = options.mesh ? options.rig->mesh : nullptr};
  }
  if (const Rig* rig = BuiltInRig(options.import.rig())) return ToBundle(*rig, options.mesh);
  return Invalid("the rig ", Quoted(options.import.rig()), " is not built in, and was not loaded. Give r6, r15, or a ",
                 "file or ID that has a rig.");
}

absl::StatusOr<std::vector<Instance>> ReadInstances(const ByteSource& bytes, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string start,
                           bytes.Read(0, std::min<uint64_t>(bytes.size(), kBinaryMagic.size())));
  return start == kBinaryMagic ? ReadBinary(bytes, warnings) : ReadXml(bytes);
}

// The clip that the caller is going to keep, if it has picked one that is there.
const FoundClip* PickedClip(const std::vector<FoundClip>& clips, const v1::ImportOptions& options) {
  if (options.has_clip_index()) return options.clip_index() < clips.size() ? &clips[options.clip_index()] : nullptr;
  if (options.clip().empty()) return nullptr;
  Document names;
  for (const FoundClip& clip : clips) names.clips.push_back({.name = ToUtf8(clip.instance->name())});
  const absl::StatusOr<size_t> index = FindClip(names, options.clip());
  return index.ok() ? &clips[*index] : nullptr;
}

absl::StatusOr<Bundle> RigFor(const std::vector<Instance>& instances, const std::vector<FoundClip>& clips,
                              const FoundClip* picked, const ReadOptions& options, Warnings& warnings) {
  if (NamesRig(options) && !clips.empty()) return NamedRig(options);
  std::vector<const FoundClip*> wanted;
  std::set<std::string> roots;
  for (const FoundClip& clip : clips) {
    if (picked != nullptr && picked != &clip) continue;
    wanted.push_back(&clip);
    for (const PartPair& pair : clip.pairs) {
      if (pair.parent.empty()) roots.insert(pair.part);
    }
  }
  const std::vector<Rig> rigs = FindRigs(instances, roots);
  if (clips.empty() && rigs.empty()) {
    return Invalid("it holds no KeyframeSequence, CurveAnimation or rig. An Animation object has only an ID: save the ",
                   "clip itself, which Studio keeps under AnimSaves or RBX_ANIMSAVES.");
  }
  const Rig rig = ChooseRig(wanted, rigs, warnings);
  if (!rig.reversed.empty()) {
    warnings.push_back("the joints of " + ListNames(rig.reversed) +
                       " have their Part1 nearer the root, and were read as if their two parts were swapped.");
  }
  return ToBundle(rig, options.mesh);
}

// `rest` is the clip's instance without its motion.
absl::Status ReadSettings(Instance rest, const std::filesystem::path& path, Clip& clip, Findings& findings) {
  clip.name_is_provenance = rest.name().empty();
  clip.name = ToUtf8(clip.name_is_provenance ? path.stem().string() : rest.name());
  if (!clip.name.empty()) KEYREEL_RETURN_IF_ERROR(ValidateLabel("clip", clip.name));
  KEYREEL_ASSIGN_OR_RETURN(const double loop, rest.Number("Loop", 1));
  KEYREEL_ASSIGN_OR_RETURN(const double number, rest.Number("Priority", FromPriority(v1::PRIORITY_ACTION).number));
  const std::optional<v1::Priority> priority = ToPriority(number);
  if (!priority) findings.Add("the priority of {} is unknown to this release, and was read as action.", clip.name);
  clip.settings.set_loop(loop != 0);
  clip.settings.set_priority(priority.value_or(v1::PRIORITY_ACTION));
  for (const char* property : {"Name", "Loop", "Priority"}) rest.Erase(property);
  if (rest.properties.empty() && rest.children.empty()) return absl::OkStatus();
  rest.class_name = "KeyframeSequence";
  clip.opaque = EncodeOpaque(rest, findings);
  return absl::OkStatus();
}

void WarnOfLostCharacter(const Document& document, const Skeleton& written, Warnings& warnings) {
  if (document.mesh != nullptr && !IsBlockyBody(*document.mesh)) {
    warnings.push_back("a KeyframeSequence holds no mesh, so it was left out.");
  }
  std::vector<PartPair> pairs;
  for (const Joint& joint : written.joints) {
    if (joint.parent != Joint::kNoParent) pairs.push_back({written.joints[joint.parent].name, joint.name});
  }
  if (written.placeholder || DetectRig(pairs, false) != nullptr) return;
  warnings.push_back(
      "a KeyframeSequence holds changes from a rest pose, but not the rig. To read it back, give --rig.");
}

void ListMismatches(const Skeleton& own, const Skeleton& rig, Warnings& warnings) {
  Findings findings;
  const JointIndex own_joints = IndexJoints(own);
  const JointIndex rig_joints = IndexJoints(rig);
  for (const Joint& joint : own.joints) {
    if (!rig_joints.contains(joint.name)) findings.Add("the rig has no joint for {}.", joint.name);
  }
  for (const Joint& joint : rig.joints) {
    if (!own_joints.contains(joint.name)) findings.Add("it lacks the rig's joints {}, which stay at rest.", joint.name);
  }
  findings.AddTo(warnings);
}

absl::StatusOr<std::vector<Instance>> ToInstances(const Document& document, Warnings& warnings) {
  if (document.clips.empty()) return Invalid("there is no clip to write, and Keyreel writes no Roblox rigs.");
  std::optional<Document> rerigged;
  if (const std::optional<Skeleton> rig = BuriedRig(document, warnings)) {
    KEYREEL_ASSIGN_OR_RETURN(rerigged, Rerig(document, *rig, warnings));
  }
  const Document& source = rerigged ? *rerigged : document;
  const JointFinder joints(source.skeleton);
  Findings findings;
  std::vector<Instance> sequences;
  for (const Clip& clip : source.clips) {
    KEYREEL_ASSIGN_OR_RETURN(sequences.emplace_back(),
                             About("clip " + Quoted(clip.name), WriteSequence(clip, joints, findings, warnings)));
  }
  NoteLosses(document.skeleton, findings);
  findings.AddTo(warnings);
  WarnOfLostCharacter(document, source.skeleton, warnings);
  return sequences;
}

}  // namespace
}  // namespace roblox

absl::StatusOr<Document> ReadRoblox(const ByteSource& bytes, const std::filesystem::path& path,
                                    const ReadOptions& options, Warnings& warnings) {
  using namespace roblox;
  KEYREEL_ASSIGN_OR_RETURN(std::vector<Instance> instances, ReadInstances(bytes, warnings));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<FoundClip> clips, FindClips(instances));
  const FoundClip* picked = PickedClip(clips, options.import);
  KEYREEL_ASSIGN_OR_RETURN(Bundle rig, RigFor(instances, clips, picked, options, warnings));
  Document document = ToDocument(std::move(rig));
  KEYREEL_RETURN_IF_ERROR(
      CheckCount(clips.size() * document.skeleton.joints.size(), kMaxClipJoints, "joints in all the clips together"));
  const JointFinder joints(document.skeleton);
  size_t keys_left = std::min(kMaxCurveKeys, kFreeCurveKeys + kCurveKeysPerByte * bytes.size());
  Findings wanted;
  Findings unwanted;
  for (const FoundClip& found : clips) {
    Instance& instance = *found.instance;
    const std::string label = instance.class_name + " " + Quoted(instance.name());
    Findings& findings = picked == nullptr || picked == &found ? wanted : unwanted;
    KEYREEL_ASSIGN_OR_RETURN(Clip clip, About(label, instance.class_name == "CurveAnimation"
                                                         ? ReadCurves(instance, joints, keys_left, findings)
                                                         : ReadSequence(instance, joints, findings)));
    KEYREEL_RETURN_IF_ERROR(About(label, ReadSettings(std::move(instance), path, clip, findings)));
    document.clips.push_back(std::move(clip));
  }
  wanted.AddTo(warnings);
  return document;
}

absl::Status WriteRbxm(const Document& document, const WriteOptions& /*options*/, ByteSink& sink, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const auto instances, roblox::ToInstances(document, warnings));
  return roblox::WriteBinary(instances, sink);
}

absl::Status WriteRbxmx(const Document& document, const WriteOptions& /*options*/, ByteSink& sink, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const auto instances, roblox::ToInstances(document, warnings));
  return roblox::WriteXml(instances, sink);
}

absl::StatusOr<Bundle> BuiltInCharacter(const std::string& name, bool mesh) {
  ReadOptions options{.mesh = mesh};
  options.import.set_rig(name);
  return roblox::NamedRig(options);
}

bool IsRobloxRig(const Skeleton& skeleton) {
  return !skeleton.placeholder && skeleton.joints.size() > 1 && skeleton.joints[0].name == roblox::kRootPart &&
         skeleton.joints[0].rest == Transform{};
}

absl::Status ApplyRig(const ReadOptions& options, Document& document, Warnings& warnings) {
  if (!roblox::NamesRig(options)) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(Bundle rig, roblox::NamedRig(options));
  KEYREEL_ASSIGN_OR_RETURN(Document result, roblox::Rerig(document, rig.skeleton, warnings));
  if (options.mesh && !rig.mesh && rig.skeleton == document.skeleton) rig.mesh = document.mesh;
  roblox::ListMismatches(document.skeleton, rig.skeleton, warnings);
  if (options.mesh && document.mesh && document.mesh != rig.mesh && !roblox::IsBlockyBody(*document.mesh)) {
    warnings.push_back("its clips were put on the rig, so its own mesh was left out.");
  }
  result.mesh = std::move(rig.mesh);
  document = std::move(result);
  return absl::OkStatus();
}

}  // namespace keyreel
