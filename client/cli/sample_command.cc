#include <cmath>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "client/cli/json.h"
#include "client/cli/play_flags.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

struct Place {
  std::string name;
  WorldTransform transform;
};

struct Sample {
  double time = 0;
  std::vector<Place> joints;
  std::vector<Place> sockets;
  std::map<std::string, double> curves;
  std::optional<RootMotion> root_motion;
};

absl::StatusOr<std::vector<double>> ParseTimes(absl::string_view text) {
  std::vector<double> times;
  for (const absl::string_view piece : absl::StrSplit(text, ',')) {
    if (!absl::SimpleAtod(piece, &times.emplace_back()) || !std::isfinite(times.back())) {
      return UsageError(absl::StrCat("--times: ", Quoted(piece), " is not a time. Give seconds, as in 0,0.5,1."));
    }
  }
  return times;
}

void PlaceJoints(const Skeleton& skeleton, const LocalPose& pose, bool local, Sample& sample) {
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(world));
  for (size_t joint = 0; joint < pose.size(); ++joint) {
    sample.joints.push_back({skeleton.joints[joint].name, local ? Attach({}, pose.Get(joint)) : world[joint]});
  }
  const JointIndex index = skeleton.sockets.empty() ? JointIndex() : IndexJoints(skeleton);
  for (const Socket& socket : skeleton.sockets) {
    sample.sockets.push_back(
        {socket.name, Attach(local ? WorldTransform() : world[index.at(socket.joint)], socket.offset)});
  }
}

// `layer` may be null.
Sample TakeSample(Player& base, Player* layer, float weight, double time, bool local) {
  Sample sample{.time = time};
  const Frame& frame = base.Sample(time);
  LocalPose pose = frame.pose;
  for (size_t curve = 0; curve < frame.curves.size(); ++curve)
    sample.curves[base.curve_names()[curve]] = frame.curves[curve];
  if (base.has_root_motion()) sample.root_motion = base.RootMotionSinceStart();
  if (layer != nullptr) {
    layer->Seek(time);
    const Frame& top = layer->ApplyOver(weight, pose);
    for (size_t curve = 0; curve < top.curves.size(); ++curve) {
      sample.curves[layer->curve_names()[curve]] += weight * top.curves[curve];
    }
  }
  PlaceJoints(base.skeleton(), pose, local, sample);
  return sample;
}

// A parameter goes to whichever of the two has it.
absl::Status SetParameters(const std::vector<ParameterChange>& changes, Player& player, std::optional<Player>& under) {
  for (const ParameterChange& change : changes) {
    const absl::Status status = player.SetParameter(change.name, change.value);
    const bool taken = under && under->SetParameter(change.name, change.value).ok();
    if (!status.ok() && !taken) return UsageError(absl::StrCat("--param: ", status.message()));
  }
  return absl::OkStatus();
}

Json PlacesToJson(const std::vector<Place>& places, bool local) {
  Json json = Json::array();
  for (const auto& [name, it] : places) {
    const glm::dvec3 scale =
        local ? it.own_scale : glm::dvec3(length(it.basis[0]), length(it.basis[1]), length(it.basis[2]));
    json.push_back({{"name", name},
                    {"position", {it.position.x, it.position.y, it.position.z}},
                    {"rotation", {it.rotation.x, it.rotation.y, it.rotation.z, it.rotation.w}},
                    {"scale", {scale.x, scale.y, scale.z}}});
  }
  return json;
}

Json SampleToJson(const Sample& sample, bool local) {
  Json curves = Json::object();
  // The names are unique, so each need not be looked for among the others.
  for (const auto& [name, value] : sample.curves) curves.get_ref<Json::object_t&>().emplace_back(name, value);
  Json json = {{"time", sample.time},
               {"joints", PlacesToJson(sample.joints, local)},
               {"sockets", PlacesToJson(sample.sockets, local)},
               {"curves", std::move(curves)}};
  if (sample.root_motion) json["root_motion"] = ToJson(*sample.root_motion);
  return json;
}

std::string RenderPlaces(const std::string& heading, const std::vector<Place>& places) {
  Table table({heading, "POSITION (m)", "ROTATION (x y z w)"});
  for (const auto& [name, it] : places) {
    table.Add({name, absl::StrFormat("%8.4f %8.4f %8.4f", it.position.x, it.position.y, it.position.z),
               absl::StrFormat("%7.4f %7.4f %7.4f %7.4f", it.rotation.x, it.rotation.y, it.rotation.z, it.rotation.w)});
  }
  return places.empty() ? "" : table.Render();
}

std::string Render(const Sample& sample) {
  Table curves({"CURVE", "VALUE"});
  for (const auto& [name, value] : sample.curves) curves.Add({name, absl::StrFormat("%.4f", value)});
  const std::string moved = sample.root_motion ? "Root motion: " + FormatMotion(*sample.root_motion) + "\n" : "";
  return absl::StrCat("At ", FormatSeconds(sample.time), "\n", moved, RenderPlaces("JOINT", sample.joints),
                      RenderPlaces("SOCKET", sample.sockets), sample.curves.empty() ? "" : curves.Render());
}

class SampleCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "sample", "Print the pose at some times, in world space",
        {"keyreel sample hero/walk --times 0,0.5", "keyreel sample fox.glb --clip Run --times 0.25 --local --json",
         "keyreel sample hero/gait --param x=0.5", "keyreel sample hero/lean --over hero/walk --weight 0.5"});
    flags.Text("--times", "SECONDS,...", times_, "The asset's own, and clamped to it (default 0)");
    flags.Switch("--local", local_, "Relative to each joint's parent instead");
    flags.Text("--over", "SOURCE", under_, "Add SOURCE, which is additive, to this one at the same time");
    DefineNumber(flags, "--weight", "NUMBER", "How much of it to add (default 1)", -kMaxRate, weight_);
    flags.Switch("--preview", playing_.preview, "Let curves drive the poses of its preview_pose_asset");
    playing_.Define(flags, "Set an axis, a pose's weight or a blueprint's parameter");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> times, ParseTimes(times_));
    KEYREEL_ASSIGN_OR_RETURN(const auto parameters, ParseParameters(playing_.parameters, false));
    if (weight_ && under_.empty()) return UsageError("--weight says how much to add with --over. Give that too.");
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<Skeleton> character, playing_.LoadCharacter(console));
    const Skeleton* skeleton = character ? &*character : nullptr;
    std::optional<Player> under;
    if (!under_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(under, playing_.LoadSecond(console, under_, skeleton));
    }
    KEYREEL_ASSIGN_OR_RETURN(Player player, playing_.Load(console, under ? &under->skeleton() : skeleton));
    if (under && player.additive() == v1::ADDITIVE_TYPE_NONE) {
      return Invalid(playing_.source, " is not additive, so it cannot go --over another. Set its additive_anim_type.");
    }
    KEYREEL_RETURN_IF_ERROR(SetParameters(parameters, player, under));
    const auto weight = static_cast<float>(std::min(weight_.value_or(1), kMaxRate));
    Json samples = Json::array();
    for (const double& time : times) {
      const Sample sample = TakeSample(under ? *under : player, under ? &player : nullptr, weight, time, local_);
      if (console.json()) {
        samples.push_back(SampleToJson(sample, local_));
      } else {
        console.PrintRaw((&time == times.data() ? "" : "\n") + Render(sample));
      }
    }
    if (console.json()) PrintJson(console, {{"samples", std::move(samples)}});
    return absl::OkStatus();
  }

 private:
  PlayFlags playing_;
  std::string times_ = "0";
  bool local_ = false;
  std::string under_;
  std::optional<double> weight_;
};

}  // namespace

std::unique_ptr<Command> NewSampleCommand() { return std::make_unique<SampleCommand>(); }

}  // namespace keyreel
