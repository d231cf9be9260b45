#include <cmath>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/source.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/playback/sampler.h"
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

Sample TakeSample(const Skeleton& skeleton, const ClipSampler& sampler, double time, bool local) {
  std::vector<Transform> pose = RestPose(skeleton);
  sampler.SamplePose(time, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(world));
  Sample sample{.time = time};
  for (size_t joint = 0; joint < pose.size(); ++joint) {
    sample.joints.push_back({skeleton.joints[joint].name, local ? Attach({}, pose[joint]) : world[joint]});
  }
  const JointIndex index = skeleton.sockets.empty() ? JointIndex() : IndexJoints(skeleton);
  for (const Socket& socket : skeleton.sockets) {
    sample.sockets.push_back(
        {socket.name, Attach(local ? WorldTransform() : world[index.at(socket.joint)], socket.offset)});
  }
  std::vector<float> values(sampler.curve_names().size());
  sampler.SampleCurves(time, absl::MakeSpan(values));
  for (size_t curve = 0; curve < values.size(); ++curve) sample.curves[sampler.curve_names()[curve]] = values[curve];
  return sample;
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
  return {{"time", sample.time},
          {"joints", PlacesToJson(sample.joints, local)},
          {"sockets", PlacesToJson(sample.sockets, local)},
          {"curves", std::move(curves)}};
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
  return absl::StrCat("At ", FormatSeconds(sample.time), "\n", RenderPlaces("JOINT", sample.joints),
                      RenderPlaces("SOCKET", sample.sockets), sample.curves.empty() ? "" : curves.Render());
}

class SampleCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "sample", "Print the pose at some times, in world space",
        {"keyreel sample hero/walk --times 0,0.5", "keyreel sample fox.glb --clip Run --times 0.25 --local --json"});
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    flags.Text("--times", "SECONDS,...", times_, "Clamped to the clip (default 0)");
    flags.Switch("--local", local_, "Relative to each joint's parent instead");
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> times, ParseTimes(times_));
    reading_.set_mesh(false);
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadWantedClips(console, source_, reading_));
    KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, OnlyBundle(source));
    const ClipSampler sampler(bundle.skeleton, bundle.clip.value_or(Clip()));
    Json samples = Json::array();
    for (const double& time : times) {
      const Sample sample = TakeSample(bundle.skeleton, sampler, time, local_);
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
  std::string source_;
  std::string times_ = "0";
  bool local_ = false;
  v1::ImportOptions reading_;
};

}  // namespace

std::unique_ptr<Command> NewSampleCommand() { return std::make_unique<SampleCommand>(); }

}  // namespace keyreel
