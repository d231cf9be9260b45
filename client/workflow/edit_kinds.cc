// The table of edits: each one's words, and the function of core/edit that they stand for.
#include <optional>
#include <utility>

#include "client/workflow/edit_words.h"
#include "client/workflow/session.h"
#include "core/edit/rest_frame.h"
#include "core/formats/euler.h"
#include "core/formats/frame_rate.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/control_rig.h"
#include "keyreel/edit/keys.h"
#include "keyreel/edit/layers.h"
#include "keyreel/edit/mirror.h"
#include "keyreel/edit/root.h"
#include "keyreel/edit/static_mesh.h"
#include "keyreel/edit/timeline.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"

namespace keyreel {
namespace {

using Arguments = const EditArguments&;
using Warnings = std::vector<std::string>&;
using Parameter = EditParameter;
using Parameters = std::vector<Parameter>;

Parameter Needs(const std::string& name, Parameter::Kind kind = Parameter::kName) { return {name, kind, true}; }
Parameter Takes(const std::string& name, Parameter::Kind kind = Parameter::kName) { return {name, kind}; }

template <typename Enum>
Parameter TakesEnum(const std::string& name) {
  Parameter parameter{name, Parameter::kWord};
  const google::protobuf::EnumDescriptor& type = *google::protobuf::GetEnumDescriptor<Enum>();
  for (int at = 1; at < type.value_count(); ++at) parameter.words.push_back(EnumWord(type, type.value(at)->number()));
  return parameter;
}

// UNSPECIFIED if it is not given.
template <typename Enum>
Enum EnumOf(Arguments in, const std::string& name) {
  const google::protobuf::EnumDescriptor& type = *google::protobuf::GetEnumDescriptor<Enum>();
  for (int at = 1; at < type.value_count(); ++at) {
    if (EnumWord(type, type.value(at)->number()) == in.Text(name)) return static_cast<Enum>(type.value(at)->number());
  }
  return {};
}

Parameters ChoiceAnd(const Parameters& more) {
  Parameters all = {Takes("joint"), Takes("curve"), TakesEnum<v1::Channel>("channel"), Takes("layer")};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

TrackChoice ChoiceOf(Arguments in) {
  return {in.Text("joint"), EnumOf<v1::Channel>(in, "channel"), in.Text("curve"), in.Text("layer")};
}

std::vector<float> Floats(const std::vector<double>& numbers) { return {numbers.begin(), numbers.end()}; }

// The values of `keys` keys. A rotation may be three angles in place of a quaternion.
std::vector<float> ValuesOf(const std::vector<double>& numbers, v1::Channel channel, size_t keys = 1) {
  if (channel != v1::CHANNEL_ROTATION || numbers.size() != 3 * keys) return Floats(numbers);
  std::vector<float> values;
  for (size_t at = 0; at < numbers.size(); at += 3) {
    const glm::quat turn(Turn(2, numbers[at + 2]) * Turn(1, numbers[at + 1]) * Turn(0, numbers[at]));
    values.insert(values.end(), {turn.x, turn.y, turn.z, turn.w});
  }
  return values;
}

template <typename Value, typename Place>
absl::Status Keep(absl::StatusOr<Value> result, Place& place) {
  KEYREEL_ASSIGN_OR_RETURN(place, std::move(result));
  return absl::OkStatus();
}

// The keys at `time`, or else those from `from` to `to`.
absl::StatusOr<std::pair<double, double>> KeyRange(Arguments in, const Clip& clip) {
  if (!in.Has("time")) return std::pair(in.Time("from", clip, -kMaxSeconds), in.Time("to", clip, kMaxSeconds));
  if (in.Has("from") || in.Has("to")) return UsageError("give time= for one key, or from= and to= for several.");
  return std::pair(in.Time("time", clip), in.Time("time", clip));
}

absl::StatusOr<std::vector<size_t>> EventsOf(Arguments in, const Clip& clip) {
  return FindEvents(clip, in.Text("name"), in.Has("time") ? std::optional(in.Time("time", clip)) : std::nullopt);
}

absl::Status RunRetime(Arguments in, Bundle& it, Warnings warnings) {
  if (in.Number("speed", 1) <= 0) return UsageError("the speed must be above 0. To play it backwards, use reverse.");
  const double length = in.Has("length") ? in.Span("length", *it.clip) : it.clip->length / in.Number("speed");
  return Keep(Retime(*it.clip, length, &warnings), it.clip);
}

absl::Status RunResample(Arguments in, Bundle& it, Warnings warnings) {
  FrameRate rate = it.clip->frame_rate;
  if (in.Has("fps")) KEYREEL_RETURN_IF_ERROR(Keep(TypedFrameRate(in.Number("fps")), rate));
  return Keep(Resample(*it.clip, rate, &warnings), it.clip);
}

absl::Status RunCloseLoop(Arguments in, Bundle& it, Warnings /*warnings*/) {
  LoopOptions options;
  if (in.Has("blend")) options.blend = in.Span("blend", *it.clip);
  if (in.Text("keep") == "nothing") options.keep = LoopOptions::kNothing;
  if (in.Text("keep") == "turning") options.keep = LoopOptions::kTravelAndTurning;
  return Keep(CloseLoop(*it.clip, it.skeleton, options), it.clip);
}

absl::Status RunMirror(Arguments in, Bundle& it, Warnings warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::MirrorTable table, ChooseMirrorTable(it.skeleton, *it.clip, in.Text("table")));
  return Keep(Mirror(*it.clip, it.skeleton, table, &warnings), it.clip);
}

absl::Status RunSetKey(Arguments in, Bundle& it, Warnings /*warnings*/) {
  const TrackChoice choice = ChoiceOf(in);
  const NewKey key{in.Time("time", *it.clip), ValuesOf(in.Numbers("value"), choice.channel),
                   EnumOf<v1::Easing>(in, "easing"), Floats(in.Numbers("in")), Floats(in.Numbers("out"))};
  return Keep(SetKey(*it.clip, it.skeleton, choice, key), it.clip);
}

absl::Status RunMoveKeys(Arguments in, Bundle& it, Warnings warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const auto range, KeyRange(in, *it.clip));
  return Keep(
      MoveKeys(*it.clip, it.skeleton, ChoiceOf(in), range.first, range.second, in.Span("by", *it.clip), &warnings),
      it.clip);
}

absl::Status RunRemoveKeys(Arguments in, Bundle& it, Warnings /*warnings*/) {
  if (!in.Has("time") && !in.Has("from") && !in.Has("to"))
    return UsageError("say which keys, with time=, from= or to=.");
  KEYREEL_ASSIGN_OR_RETURN(const auto range, KeyRange(in, *it.clip));
  return Keep(RemoveKeys(*it.clip, it.skeleton, ChoiceOf(in), range.first, range.second), it.clip);
}

absl::Status RunSetTrack(Arguments in, Bundle& it, Warnings /*warnings*/) {
  const TrackChoice choice = ChoiceOf(in);
  Keys keys{KeyTimes::Listed(in.Times("times", *it.clip), it.clip->frame_rate)};
  keys.values = ValuesOf(in.Numbers("values"), choice.channel, keys.times.size());
  keys.easings = {EnumOf<v1::Easing>(in, "easing")};
  if (keys.easings.front() == v1::EASING_CUBIC)
    keys.in_tangents = keys.out_tangents = std::vector<float>(keys.values.size());
  return Keep(SetTrack(*it.clip, it.skeleton, choice, std::move(keys)), it.clip);
}

absl::Status RunAddEvent(Arguments in, Bundle& it, Warnings warnings) {
  const Event event{.name = in.Text("name"),
                    .time = in.Time("time", *it.clip),
                    .value = in.Text("value"),
                    .names_keyframe = in.Text("kind") == "keyframe",
                    .duration = in.Span("duration", *it.clip),
                    .sync_marker = in.Text("kind") == "sync",
                    .min_weight = static_cast<float>(in.Number("min-weight")),
                    .fires_on_followers = in.Flag("on-followers")};
  const std::vector<Event>& events = it.clip->events;
  if (std::find(events.begin(), events.end(), event) == events.end()) return Keep(AddEvent(*it.clip, event), it.clip);
  warnings.push_back(absl::StrCat("it has that event ", Quoted(event.name), " already."));
  return absl::OkStatus();
}

absl::Status RunMoveEvent(Arguments in, Bundle& it, Warnings /*warnings*/) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<size_t> found, EventsOf(in, *it.clip));
  if (found.size() > 1 && !in.Has("time")) {
    return Invalid(found.size(), " events are named ", Quoted(in.Text("name")), ". Say which, with time=.");
  }
  return Keep(MoveEvent(*it.clip, found.front(), in.Time("to", *it.clip)), it.clip);
}

absl::Status RunRemoveEvents(Arguments in, Bundle& it, Warnings /*warnings*/) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<size_t> found, EventsOf(in, *it.clip));
  return Keep(RemoveEvents(*it.clip, found), it.clip);
}

absl::Status RunSetAttribute(Arguments in, Bundle& it, Warnings /*warnings*/) {
  v1::JointAttribute attribute;
  attribute.set_joint(in.Text("joint"));
  attribute.set_name(in.Text("name"));
  if (in.Has("number")) attribute.set_number(in.Number("number"));
  if (in.Has("integer")) attribute.set_integer(in.Integer("integer"));
  if (in.Has("flag")) attribute.set_flag(in.Flag("flag"));
  if (in.Has("text")) attribute.set_text(in.Text("text"));
  for (const double number : in.Numbers("numbers")) attribute.mutable_numbers()->add_values(number);
  return Keep(SetAttribute(*it.clip, it.skeleton, std::move(attribute)), it.clip);
}

absl::Status RunKeyPose(Arguments in, Bundle& it, Warnings /*warnings*/) {
  const double time = in.Time("time", *it.clip);
  KEYREEL_ASSIGN_OR_RETURN(Transform local, JointPoseAt(*it.clip, it.skeleton, in.Text("joint"), time));
  for (const v1::Channel channel : kChannels) {
    const std::string name(ChannelName(channel));
    if (!in.Has(name)) continue;
    const std::vector<float> value = ValuesOf(in.Numbers(name), channel);
    if (value.size() != static_cast<size_t>(WidthOf(channel))) {
      return UsageError(
          absl::StrCat(name, " needs x,y,z", channel == v1::CHANNEL_ROTATION ? " in degrees, or x,y,z,w." : "."));
    }
    SetChannel(channel, value, local);
  }
  return Keep(KeyPoseOnLayer(*it.clip, it.skeleton, in.Text("layer"), in.Text("joint"), time, local), it.clip);
}

absl::Status RunStaticMesh(Arguments in, Bundle& it, Warnings /*warnings*/) {
  Clip timeline = it.clip.value_or(Clip());
  if (it.composition) KEYREEL_RETURN_IF_ERROR(Keep(LengthOf(it), timeline.length));
  return Keep(MakeStaticMesh(it, in.Time("time", timeline)), it);
}

std::vector<EditKind> WholeClipEdits() {
  return {
      {"trim",
       "Keep a part, which then starts at 0",
       "from=0.2 to=45f",
       {Takes("from", Parameter::kTime), Takes("to", Parameter::kTime)},
       [](Arguments in, Bundle& it, Warnings warnings) {
         const Clip& clip = *it.clip;
         return Keep(Trim(clip, it.skeleton, in.Time("from", clip), in.Time("to", clip, clip.length), &warnings),
                     it.clip);
       }},
      {"retime",
       "Stretch or squeeze it",
       "speed=1.5",
       {Takes("length", Parameter::kSpan), Takes("speed", Parameter::kNumber)},
       RunRetime,
       {{"length", "speed"}}},
      {"reverse",
       "Play it backwards",
       "",
       {},
       [](Arguments, Bundle& it, Warnings warnings) {
         return Keep(Reverse(*it.clip, it.skeleton, &warnings), it.clip);
       }},
      {"resample", "Put a key on every frame", "fps=30", {Takes("fps", Parameter::kNumber)}, RunResample},
      {"close-loop",
       "End as it starts, but for the root's travel, and turn loop on",
       "blend=10f",
       {Takes("blend", Parameter::kSpan), {"keep", Parameter::kWord, false, {"travel", "turning", "nothing"}}},
       RunCloseLoop},
      {"mirror", "Swap left and right, by the skeleton's mirror table or a guess", "", {Takes("table")}, RunMirror},
      {"add-root",
       "Give the hips' travel to a root on the ground, changing no world pose",
       "turning=true",
       {Takes("name"), Takes("joint"), Takes("turning", Parameter::kFlag)},
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(AddRoot(it, {in.Text("name", AddRootOptions().name), in.Text("joint"), in.Flag("turning")}), it);
       }},
      {"in-place",
       "Take out the travel along the ground",
       "keep-sway=true",
       {Takes("joint"), Takes("turning", Parameter::kFlag), Takes("keep-sway", Parameter::kFlag)},
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(PlayInPlace(*it.clip, it.skeleton, {in.Text("joint"), in.Flag("turning"), in.Flag("keep-sway")}),
                     it.clip);
       }},
      {"start-at-origin",
       "Start over the origin, facing as the rest pose does",
       "",
       {Takes("joint"), Takes("face-forward", Parameter::kFlag)},
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(StartAtOrigin(*it.clip, it.skeleton, {in.Text("joint"), in.Flag("face-forward", true)}), it.clip);
       }},
  };
}

std::vector<EditKind> KeyEdits() {
  const Parameter time = Takes("time", Parameter::kTime);
  const Parameter from = Takes("from", Parameter::kTime);
  const Parameter to = Takes("to", Parameter::kTime);
  const Parameter easing = TakesEnum<v1::Easing>("easing");
  const std::vector<std::string> one_track = {"joint", "curve"};
  return {
      {"set-key",
       "Add or change a key. A rotation is x,y,z in degrees, or x,y,z,w",
       "joint=Head channel=rotation time=0.5 value=0,30,0",
       ChoiceAnd({Needs("time", Parameter::kTime), Takes("value", Parameter::kNumbers), easing,
                  Takes("in", Parameter::kNumbers), Takes("out", Parameter::kNumbers)}),
       RunSetKey,
       {one_track}},
      {"move-keys", "Move keys in time. With no joint or curve, those of every track", "joint=Head time=0.5 by=2f",
       ChoiceAnd({time, from, to, Needs("by", Parameter::kSpan)}), RunMoveKeys},
      {"remove-keys", "Remove keys", "joint=Head from=0.4 to=0.6", ChoiceAnd({time, from, to}), RunRemoveKeys},
      {"set-track",
       "Add or replace one channel of a joint, or a curve",
       "curve=Blink times=0,0.1,0.2 values=0,1,0",
       ChoiceAnd({Needs("times", Parameter::kTimes), Needs("values", Parameter::kNumbers), easing}),
       RunSetTrack,
       {one_track}},
      {"set-curve-kind",
       "Say what a curve drives; with no kind, nothing in particular",
       "curve=Blink kind=morph",
       {Needs("curve"), TakesEnum<v1::CurveKind>("kind")},
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(SetCurveKind(*it.clip, in.Text("curve"), EnumOf<v1::CurveKind>(in, "kind")), it.clip);
       }},
      {"move-track",
       "Give a joint's tracks to another joint, or rename a curve",
       "curve=Blink to=Wink",
       ChoiceAnd({Needs("to")}),
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(MoveTracks(*it.clip, it.skeleton, ChoiceOf(in), in.Text("to")), it.clip);
       },
       {one_track}},
      {"remove-track",
       "Remove a joint's tracks, or a curve",
       "curve=Wink",
       ChoiceAnd({}),
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(RemoveTracks(*it.clip, it.skeleton, ChoiceOf(in)), it.clip);
       },
       {one_track}},
  };
}

std::vector<EditKind> EventAndAttributeEdits() {
  return {
      {"add-event",
       "Add a notify (a notify state, with a duration), a sync marker or a keyframe's name",
       "name=Land time=12f value=hard",
       {Needs("name"),
        Needs("time", Parameter::kTime),
        Takes("value", Parameter::kText),
        Takes("duration", Parameter::kSpan),
        {"kind", Parameter::kWord, false, {"notify", "sync", "keyframe"}},
        Takes("min-weight", Parameter::kNumber),
        Takes("on-followers", Parameter::kFlag)},
       RunAddEvent},
      {"move-event",
       "Move the event of that name, or the one at that time",
       "name=Land to=14f",
       {Needs("name"), Takes("time", Parameter::kTime), Needs("to", Parameter::kTime)},
       RunMoveEvent},
      {"remove-event",
       "Remove every event of that name, or those at that time",
       "name=Land",
       {Needs("name"), Takes("time", Parameter::kTime)},
       RunRemoveEvents},
      {"set-attribute",
       "Add or replace a joint's custom attribute",
       "joint=Head name=mass number=4.5",
       {Needs("joint"), Needs("name"), Takes("number", Parameter::kNumber), Takes("integer", Parameter::kInteger),
        Takes("flag", Parameter::kFlag), Takes("text", Parameter::kText), Takes("numbers", Parameter::kNumbers)},
       RunSetAttribute,
       {{"number", "integer", "flag", "text", "numbers"}}},
      {"move-attribute",
       "Give it to another joint",
       "joint=Head name=mass to=Hips",
       {Needs("joint"), Needs("name"), Needs("to")},
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(MoveAttribute(*it.clip, it.skeleton, in.Text("joint"), in.Text("name"), in.Text("to")), it.clip);
       }},
      {"remove-attribute",
       "Remove it",
       "joint=Hips name=mass",
       {Needs("joint"), Needs("name")},
       [](Arguments in, Bundle& it, Warnings) {
         return Keep(RemoveAttribute(*it.clip, it.skeleton, in.Text("joint"), in.Text("name")), it.clip);
       }},
  };
}

std::vector<EditKind> LayerAndMeshEdits() {
  return {
      {"add-layer",
       "Add an empty key layer on top",
       "name=fix",
       {Needs("name")},
       [](Arguments in, Bundle& it, Warnings) { return Keep(AddLayer(*it.clip, in.Text("name")), it.clip); }},
      {"key-pose",
       "Key on a layer the offset that gives a joint this local pose",
       "layer=fix joint=Head time=0 rotation=10,0,0",
       {Needs("layer"), Needs("joint"), Needs("time", Parameter::kTime), Takes("translation", Parameter::kNumbers),
        Takes("rotation", Parameter::kNumbers), Takes("scale", Parameter::kNumbers)},
       RunKeyPose},
      {"mute-layer",
       "Keep a layer, but do not play it",
       "name=fix",
       {Needs("name")},
       [](Arguments in, Bundle& it, Warnings) { return Keep(MuteLayer(*it.clip, in.Text("name"), true), it.clip); }},
      {"unmute-layer",
       "Play it again",
       "name=fix",
       {Needs("name")},
       [](Arguments in, Bundle& it, Warnings) { return Keep(MuteLayer(*it.clip, in.Text("name"), false), it.clip); }},
      {"remove-layer",
       "Remove a layer with its keys",
       "name=fix",
       {Needs("name")},
       [](Arguments in, Bundle& it, Warnings) { return Keep(RemoveLayer(*it.clip, in.Text("name")), it.clip); }},
      {"bake-layers",
       "Put the layers that are not muted into the clip's own keys",
       "",
       {},
       [](Arguments, Bundle& it, Warnings) { return Keep(BakeLayers(*it.clip, it.skeleton), it.clip); }},
      {"static-mesh",
       "Make a mesh of the pose at a time, with no skin or morphs",
       "time=0.5 -o statue.glb",
       {Takes("time", Parameter::kTime)},
       RunStaticMesh,
       {},
       true},
  };
}

absl::Status RunPin(Arguments in, Bundle& it, Warnings warnings) {
  const bool rigged = IsRigged(it.skeleton);
  if (!rigged) KEYREEL_RETURN_IF_ERROR(Keep(ToRig(it), it));
  const double ease = in.Has("ease") ? in.Span("ease", *it.clip) : kUsualPinEase;
  KEYREEL_RETURN_IF_ERROR(
      Keep(PinLimb(it, in.Text("limb"), in.Time("from", *it.clip), in.Time("to", *it.clip), ease, &warnings), it));
  return rigged ? absl::OkStatus() : Keep(FromRig(it), it);
}

std::vector<EditKind> RigEdits() {
  return {
      {"add-rig",
       "Add controls that ride on the clip's keys",
       "-o rigged.keyreel",
       {},
       [](Arguments, Bundle& it, Warnings warnings) { return Keep(ToRig(it, {}, &warnings), it); }},
      {"bake-to-rig",
       "Solve the clip onto controls, dropping keys within a tolerance in metres",
       "tolerance=0.002 -o rigged.keyreel",
       {Takes("tolerance", Parameter::kNumber)},
       [](Arguments in, Bundle& it, Warnings warnings) {
         return Keep(ToRig(it, {true, in.Number("tolerance")}, &warnings), it);
       }},
      {"pin",
       "Hold a foot or a hand where it is at the first time",
       "limb=LeftLeg from=12f to=30f",
       {Needs("limb"), Needs("from", Parameter::kTime), Needs("to", Parameter::kTime), Takes("ease", Parameter::kSpan)},
       RunPin},
      {"bake-rig",
       "Bake the controls to the joints, and remove them",
       "",
       {},
       [](Arguments, Bundle& it, Warnings) {
         return IsRigged(it.skeleton) ? Keep(FromRig(it), it) : Invalid("it has no control rig. add-rig gives it one.");
       }},
  };
}

}  // namespace

const std::vector<EditKind>& EditKinds() {
  static const std::vector<EditKind> kKinds = [] {
    std::vector<EditKind> kinds;
    for (const auto group : {WholeClipEdits, KeyEdits, EventAndAttributeEdits, LayerAndMeshEdits, RigEdits}) {
      for (EditKind& kind : group()) {
        kind.replays = group == WholeClipEdits || kind.apply == RunPin;
        kinds.push_back(std::move(kind));
      }
    }
    return kinds;
  }();
  return kKinds;
}

}  // namespace keyreel
