#include "core/formats/fbx/read/animation.h"

#include <array>
#include <cmath>

#include "absl/algorithm/container.h"
#include "core/edit/timing.h"
#include "core/formats/fbx/read/joint_tracks.h"
#include "core/formats/fbx/read/named_curves.h"
#include "core/formats/fbx/read/rest_pose.h"
#include "core/formats/frame_rate.h"
#include "core/formats/timecode.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace fbx_in {
namespace {

constexpr uint64_t kMaxFileBytes = uint64_t{2} << 30;

// By TimeMode. The custom mode's is for a file that then gives no rate.
constexpr int64_t kDropFrameMode = 8;
constexpr int64_t kFilmMode = 11;
constexpr int64_t kCustomMode = 14;
constexpr std::array<FrameRate, 19> kRates = {{{30, 1},
                                               {120, 1},
                                               {100, 1},
                                               {60, 1},
                                               {50, 1},
                                               {48, 1},
                                               {30, 1},
                                               {30, 1},
                                               {30000, 1001},
                                               {30000, 1001},
                                               {25, 1},
                                               {24, 1},
                                               {1000, 1},
                                               {24000, 1001},
                                               {24, 1},
                                               {96, 1},
                                               {72, 1},
                                               {60000, 1001},
                                               {120000, 1001}}};

// Since FBX 2019.5 a file may count a coarser tick, and says so unless its header is older.
Ticks TicksInSecond(const Records& records) {
  const Record* header = Child(records.root(), "FBXHeaderExtension");
  const Value definition = records.ValuesOf(Child(Child(header, "OtherFlags"), "TCDefinition"))[0];
  const bool coarse = records.ValuesOf(Child(header, "FBXHeaderVersion"))[0].integer >= 1004 &&
                      definition.is_number() && definition.integer != 127;
  return coarse ? 141120000 : 46186158000;
}

FrameRate ReadRate(const Properties& settings, Objects& objects) {
  const int64_t mode = settings.Integer("TimeMode", kFilmMode);
  const bool known = mode >= 0 && mode < std::ssize(kRates);
  if (known && mode != kCustomMode) return kRates[mode];
  const double rate = settings.Number("CustomFrameRate", 0);
  if (rate >= 1e-3 && rate <= 1e5) return UsualFrameRate(1 / rate, 2e-5 / rate).value_or(NearestFrameRate(1 / rate));
  objects.Warn("it gives no usable frame rate, so its frames are numbered at 24 a second. The timing is unchanged.");
  return kRates[kCustomMode];
}

absl::StatusOr<Space> ReadSpace(const Properties& settings, const v1::ImportOptions& options) {
  Space space;
  if (options.convert_scene_unit()) {
    // A decimal comma makes two numbers of one.
    if (const Property* unit = settings.Find("UnitScaleFactor");
        unit && (!unit->value.is_number() || unit->numbers[1] != 0)) {
      return Invalid(
          "its UnitScaleFactor is not one number. Export it again, or import it without converting the unit.");
    }
    const double centimetres = settings.Number("UnitScaleFactor", 1);
    if (!(centimetres >= 1e-7 && centimetres <= 1e11)) {
      return Invalid("its unit is ", centimetres, " cm. Export it again, or import it without converting the unit.");
    }
    space.unit = centimetres / 100;
  }
  if (!options.convert_scene()) return space;
  constexpr std::array<absl::string_view, 3> kAxes = {"CoordAxis", "UpAxis", "FrontAxis"};
  glm::dmat3 axes(0.0);
  for (int row = 0; row < 3; ++row) {
    const int64_t axis = settings.Integer(kAxes[row], row);
    if (axis < 0 || axis > 2) break;
    axes[static_cast<int>(axis)][row] = settings.Integer(absl::StrCat(kAxes[row], "Sign"), 1) < 0 ? -1 : 1;
  }
  const double handedness = glm::determinant(axes);
  if (handedness == 0) {
    return Invalid("its up, front and side axes are not three different ones. Export it again, or import it without ",
                   "converting the scene.");
  }
  space.unit *= handedness;
  space.turn = glm::quat_cast(axes * handedness);
  return space;
}

void SetTiming(const Timeline& timeline, bool drops_frames, Clip& clip) {
  clip.length = timeline.Seconds(timeline.stop);
  clip.frame_rate = timeline.rate;
  clip.first_frame = std::llround(static_cast<double>(timeline.start) / static_cast<double>(timeline.second) *
                                  timeline.rate.PerSecond());
  // A take from zero has none, or a round trip would add one.
  if (clip.first_frame != 0 || drops_frames) clip.timecode = Timecode(clip.first_frame, timeline.rate, drops_frames);
}

FrameRate RateOfKeys(const Take& take) {
  std::vector<double> times;
  for (const Curve& curve : take.curves) {
    for (const Ticks time : curve.times())
      times.push_back(static_cast<double>(time) / static_cast<double>(take.timeline.second));
  }
  return DetectRate(times, take.timeline.rate);
}

void WarnOfLosses(Objects& objects) {
  if (!objects.records().has_ending()) {
    objects.Warn("it lacks the usual ending, so it may be cut short. Its nodes and their animation are all there.");
  }
  for (const Object& object : objects.all()) {
    if (object.Is("Constraint")) objects.Warn("constraints are left out. Bake them into the joints before exporting.");
    if (object.Is("Audio")) objects.Warn("audio is left out.");
  }
}

absl::StatusOr<FbxAnimation> Read(Objects& objects, const v1::ImportOptions& options) {
  KEYREEL_RETURN_IF_ERROR(objects.Read());
  WarnOfLosses(objects);
  const Records& records = objects.records();
  const Properties settings(records, Child(records.root(), "GlobalSettings"), nullptr);
  KEYREEL_ASSIGN_OR_RETURN(const Space space, ReadSpace(settings, options));
  KEYREEL_ASSIGN_OR_RETURN(Hierarchy hierarchy, ReadHierarchy(objects, space, options.preserve_local_transform()));
  FbxAnimation result{.scene_to_keyreel = space.OfScene(), .model_to_joint = space.OfModel()};
  result.document.has_takes = true;
  Skeleton& skeleton = result.document.skeleton;
  KEYREEL_ASSIGN_OR_RETURN(skeleton, ReadRestPose(objects, hierarchy, space));
  const Timeline timeline{TicksInSecond(records), ReadRate(settings, objects)};
  for (const Object& stack : objects.all()) {
    if (!stack.Is("AnimationStack")) continue;
    Take take;
    KEYREEL_RETURN_IF_ERROR(ReadTake(objects, stack, timeline, options.range(), take));
    Clip& clip = result.document.clips.emplace_back(Clip{.name = take.name});
    SetTiming(take.timeline, settings.Integer("TimeMode", 0) == kDropFrameMode, clip);
    if (options.has_custom_sample_rate()) result.document.key_rates[clip.name] = RateOfKeys(take);
    absl::Status status = AddCurvesAndAttributes(objects, hierarchy, take, clip);
    if (status.ok() && take.has_keys) status = AddJointTracks(objects, hierarchy, space, skeleton, take, clip);
    if (status.ok()) status = Validate(clip, skeleton);
    if (!status.ok()) return About("take " + Quoted(take.name), status);
  }
  const auto has_attributes = [](const Node& node) { return absl::c_any_of(node.properties.own(), IsCustomAttribute); };
  if (result.document.clips.empty() && absl::c_any_of(hierarchy.nodes, has_attributes)) {
    objects.Warn("custom attributes are left out, as they belong to clips and it has no takes.");
  }
  result.has_geometry = absl::c_any_of(hierarchy.models, [](const FbxModel& model) { return model.has_mesh; });
  result.models = std::move(hierarchy.models);
  return result;
}

}  // namespace
}  // namespace fbx_in

absl::StatusOr<FbxAnimation> ReadFbxAnimation(const ByteSource& bytes, const ReadOptions& options, Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes.size(), fbx_in::kMaxFileBytes, "the file"));
  KEYREEL_ASSIGN_OR_RETURN(const std::string all, bytes.Read(0, bytes.size()));
  KEYREEL_ASSIGN_OR_RETURN(const auto records,
                           fbx_in::IsBinary(all) ? fbx_in::ParseBinary(all) : fbx_in::ParseAscii(all));
  fbx_in::Objects objects(*records, all.size(), warnings);
  return fbx_in::Read(objects, options.import);
}

void NameTakesAfterFile(const std::filesystem::path& path, Document& document) {
  for (Clip& clip : document.clips) {
    if (!clip.name.empty()) continue;
    clip.name = fbx_in::Label(path.stem().string());
    clip.name_is_provenance = true;
  }
}

}  // namespace keyreel
