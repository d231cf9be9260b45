#include "core/formats/fbx/write/takes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/formats/fbx/own_properties.h"
#include "core/formats/fbx/write/curves.h"
#include "core/formats/fbx/write/models.h"
#include "core/formats/fbx/write/tolerances.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::fbx_writer {
namespace {

// In a curve's own unit.
constexpr double kCurveTolerance = 5e-5;

constexpr int32_t kConstantKey = 0x2;
constexpr int32_t kLinearKey = 0x4;
constexpr int32_t kCubicKey = 0x8;
constexpr int32_t kGivenSlopes = 0x400;
constexpr int32_t kBrokenSlopes = 0x800;
// Two tangent weights of a third, in ten-thousandths, where a float would be.
constexpr float kPlainWeights = std::bit_cast<float>(3333 << 16 | 3333);

int64_t Ticks(double seconds) { return std::llround(seconds * kTicksPerSecond); }

int32_t FlagsOf(Interpolation interpolation) {
  if (interpolation == Interpolation::kStep) return kConstantKey;
  return interpolation == Interpolation::kLinear ? kLinearKey | kGivenSlopes : kCubicKey | kGivenSlopes | kBrokenSlopes;
}

class TakeWriter {
 public:
  TakeWriter(const Clip& clip, const Layout& layout, const std::vector<Id>& models, Objects& objects)
      : clip_(clip),
        range_(RangeOf(clip, layout.frame_rate)),
        layout_(layout),
        models_(models),
        objects_(objects),
        records_(objects.records()) {}

  absl::Status Write(const std::string& name, const Skeleton& skeleton, const MorphChannels& channels) {
    WriteStack(name);
    const std::vector<Tolerance> tolerances = ShareTolerance(skeleton, layout_.joints, clip_);
    for (const auto& [target, track] : clip_.tracks) {
      const int joint = layout_.joints.at(target.joint);
      KEYREEL_RETURN_IF_ERROR(About(absl::StrCat("the ", ChannelName(target.channel), " of ", Quoted(target.joint)),
                                    WriteTrack(joint, target.channel, *track, tolerances[joint].Of(target.channel))));
      KEYREEL_RETURN_IF_ERROR(records_.status());
    }
    for (const auto& [curve_name, curve] : clip_.curves) {
      const auto morph = channels.find(curve_name);
      KEYREEL_RETURN_IF_ERROR(About("curve " + Quoted(curve_name), morph == channels.end()
                                                                       ? WritePropertyCurve(curve_name, *curve)
                                                                       : WriteMorphCurve(*curve, morph->second)));
      KEYREEL_RETURN_IF_ERROR(records_.status());
    }
    return absl::OkStatus();
  }

 private:
  void WriteStack(const std::string& name) {
    const Id stack = objects_.Open("AnimationStack", name, "AnimStack", "");
    records_.Open("Properties70");
    records_.Property("LocalStart", "KTime", "Time", "", range_.start);
    records_.Property("LocalStop", "KTime", "Time", "", range_.stop);
    records_.Property("ReferenceStart", "KTime", "Time", "", range_.start);
    records_.Property("ReferenceStop", "KTime", "Time", "", range_.stop);
    records_.Close();
    records_.Close();
    // Blender adds the layer's name to its action's, unless it is the take's.
    layer_ = objects_.Open("AnimationLayer", name, "AnimLayer", "");
    records_.Close();
    objects_.Connect(layer_, stack);
  }

  absl::Status WriteTrack(int joint, v1::Channel channel, const Track& track, double tolerance) {
    const CurveRequest request{.factor = channel == v1::CHANNEL_TRANSLATION ? kCentimetres : 1,
                               .tolerance = tolerance,
                               .rate = layout_.frame_rate,
                               .rest = RestValue(layout_.nodes[joint].joint, channel),
                               .rests_until_first_key = clip_.tracks_start_at_first_key};
    KEYREEL_ASSIGN_OR_RETURN(const Curves curves, MakeCurves(track, request));
    const char* name = channel == v1::CHANNEL_TRANSLATION ? "T" : channel == v1::CHANNEL_ROTATION ? "R" : "S";
    const Id node = OpenCurveNode(name, models_[joint], PropertyOf(channel));
    CloseCurveNode(node, curves, {"d|X", "d|Y", "d|Z"});
    return absl::OkStatus();
  }

  absl::Status WriteMorphCurve(const Track& curve, const std::vector<Id>& channels) {
    KEYREEL_ASSIGN_OR_RETURN(const Curves curves, MakeCurves(curve, {kPercent, kCurveTolerance, layout_.frame_rate}));
    for (const Id channel : channels) {
      const Id node = OpenCurveNode("DeformPercent", channel, "DeformPercent");
      CloseCurveNode(node, curves, {"d|DeformPercent"});
    }
    return absl::OkStatus();
  }

  absl::Status WritePropertyCurve(const std::string& name, const Track& curve) {
    KEYREEL_ASSIGN_OR_RETURN(const Curves curves, MakeCurves(curve, {1, kCurveTolerance, layout_.frame_rate}));
    const PropertyPlace& place = layout_.curve_properties.at(name);
    const std::string& property = layout_.nodes[place.node].properties[place.property].name;
    const Id node = OpenCurveNode(property, models_[place.node], property);
    records_.Property(kCurveNameProperty, "KString", "", "U", name);
    records_.Property(kCurveKindProperty, "KString", "", "U", EnumWord(KindOfCurve(clip_, name)));
    CloseCurveNode(node, curves, {"d|" + property});
    return absl::OkStatus();
  }

  // Leaves its Properties70 open too.
  Id OpenCurveNode(const std::string& name, Id target, const std::string& property) {
    const Id node = objects_.Open("AnimationCurveNode", name, "AnimCurveNode", "");
    objects_.Connect(node, layer_);
    objects_.Connect(node, target, property);
    records_.Open("Properties70");
    return node;
  }

  // Then writes a curve for each of `parts`.
  void CloseCurveNode(Id node, const Curves& curves, const std::vector<std::string>& parts) {
    const int width = static_cast<int>(parts.size());
    for (int part = 0; part < width; ++part) {
      records_.Property(parts[part], "Number", "", "A", double{curves.keys.front().value[part]});
    }
    records_.Close();
    records_.Close();
    std::vector<int64_t> times;
    times.reserve(curves.keys.size());
    for (const Curves::Key& key : curves.keys) {
      const int64_t ticks = range_.start + Ticks(key.time);
      times.push_back(times.empty() ? ticks : std::max(ticks, times.back() + 1));
    }
    for (int part = 0; part < width; ++part) objects_.Connect(WriteCurve(times, curves, part), node, parts[part]);
  }

  Id WriteCurve(const std::vector<int64_t>& times, const Curves& curves, int part) {
    std::vector<float> values;
    values.reserve(times.size());
    // Each describes a run of keys that are interpolated alike.
    std::vector<int32_t> flags;
    std::vector<float> tangents;
    std::vector<int32_t> run_lengths;
    for (const Curves::Key& key : curves.keys) {
      values.push_back(key.value[part]);
      const std::array<float, 4> tangent = {key.leaving[part], key.arriving[part], kPlainWeights, 0};
      if (flags.empty() || flags.back() != FlagsOf(key.interpolation) ||
          !std::equal(tangent.rbegin(), tangent.rend(), tangents.rbegin())) {
        flags.push_back(FlagsOf(key.interpolation));
        tangents.insert(tangents.end(), tangent.begin(), tangent.end());
        run_lengths.push_back(0);
      }
      ++run_lengths.back();
    }
    const Id id = objects_.Open("AnimationCurve", "", "AnimCurve", "");
    records_.Leaf("Default", double{values.front()});
    records_.Leaf("KeyVer", 4008);
    records_.Leaf("KeyTime", times);
    records_.Leaf("KeyValueFloat", values);
    records_.Leaf("KeyAttrFlags", flags);
    records_.Leaf("KeyAttrDataFloat", tangents);
    records_.Leaf("KeyAttrRefCount", run_lengths);
    records_.Close();
    return id;
  }

  const Clip& clip_;
  TickRange range_;
  const Layout& layout_;
  const std::vector<Id>& models_;
  Objects& objects_;
  Records& records_;
  Id layer_ = 0;
};

}  // namespace

bool KeepsFirstFrame(const Clip& clip, const FrameRate& file_rate) {
  return std::abs(file_rate.Seconds(clip.first_frame)) <= kMaxSeconds;
}

TickRange RangeOf(const Clip& clip, const FrameRate& file_rate) {
  const int64_t start = KeepsFirstFrame(clip, file_rate) ? Ticks(file_rate.Seconds(clip.first_frame)) : 0;
  return {start, start + Ticks(clip.length)};
}

absl::Status WriteTakes(const Document& document, const Layout& layout, const std::vector<Id>& models,
                        const MorphChannels& channels, Objects& objects) {
  for (size_t index = 0; index < document.clips.size(); ++index) {
    const std::string& name = layout.take_names[index];
    TakeWriter writer(document.clips[index], layout, models, objects);
    const absl::Status written = writer.Write(name, document.skeleton, channels);
    // These are about the whole file, rather than this clip.
    KEYREEL_RETURN_IF_ERROR(objects.records().status());
    KEYREEL_RETURN_IF_ERROR(About("clip " + Quoted(name), written));
  }
  return absl::OkStatus();
}

}  // namespace keyreel::fbx_writer
