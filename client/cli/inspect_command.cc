#include "absl/strings/str_format.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/source.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

size_t CountKeys(const Clip& clip) {
  size_t keys = 0;
  for (const auto& [target, track] : clip.tracks) keys += track->size();
  for (const auto& [name, curve] : clip.curves) keys += curve->size();
  return keys;
}

size_t CountVertices(const v1::Mesh& mesh) {
  size_t vertices = 0;
  for (const v1::MeshPart& part : mesh.parts()) vertices += part.geometry().positions_size() / 3;
  return vertices;
}

Json ValueOf(const v1::JointAttribute& attribute) {
  // The value is the last field that is set.
  return attribute.has_numbers() ? SettingsToJson(attribute.numbers())["values"] : ChosenToJson(attribute).back();
}

Json ClipToJson(const Clip& clip, size_t index, const Skeleton& skeleton) {
  Json json = {{"name", clip.name}, {"index", index}, {"duration", clip.length}};
  json.update(SettingsToJson(clip.settings));
  json["root_joint"] = RootJoint(clip, skeleton);
  json["frame_rate"] = {{"numerator", clip.frame_rate.numerator}, {"denominator", clip.frame_rate.denominator}};
  json["first_frame"] = clip.first_frame;
  json["timecode"] = clip.timecode;
  json["tracks"] = clip.tracks.size();
  json["keys"] = CountKeys(clip);
  Json& curves = json["curves"] = Json::array();
  for (const auto& [name, curve] : clip.curves) {
    const v1::CurveKind kind = KindOfCurve(clip, name);
    curves.push_back(
        {{"name", name}, {"kind", kind == v1::CURVE_KIND_UNSPECIFIED ? "" : EnumWord(kind)}, {"keys", curve->size()}});
  }
  Json& attributes = json["attributes"] = Json::array();
  for (const v1::JointAttribute& attribute : clip.attributes) {
    attributes.push_back({{"joint", attribute.joint()}, {"name", attribute.name()}, {"value", ValueOf(attribute)}});
  }
  Json& events = json["events"] = Json::array();
  for (const Event& event : clip.events) {
    events.push_back({{"name", event.name}, {"time", event.time}, {"value", event.value}});
  }
  return json;
}

Json SkeletonToJson(const Skeleton& skeleton) {
  Json joints = Json::array();
  for (const Joint& joint : skeleton.joints) {
    joints.push_back(
        {{"name", joint.name}, {"parent", joint.parent == Joint::kNoParent ? "" : skeleton.joints[joint.parent].name}});
  }
  Json sockets = Json::array();
  for (const Socket& socket : skeleton.sockets) sockets.push_back({{"name", socket.name}, {"joint", socket.joint}});
  return {{"joints", std::move(joints)}, {"sockets", std::move(sockets)}, {"placeholder", skeleton.placeholder}};
}

Json MeshToJson(const v1::Mesh& mesh) {
  return {{"parts", mesh.parts_size()},         {"vertices", CountVertices(mesh)}, {"skins", mesh.skins_size()},
          {"materials", mesh.materials_size()}, {"images", mesh.images_size()},    {"copyright", mesh.copyright()}};
}

Json SourceToJson(const Source& source) {
  const Document& document = source.document;
  Json clips = Json::array();
  for (const Clip& clip : document.clips) {
    clips.push_back(ClipToJson(clip, source.indices[clips.size()], document.skeleton));
  }
  return {{"clips", std::move(clips)},
          {"skeleton", SkeletonToJson(document.skeleton)},
          {"mesh", document.mesh ? MeshToJson(document.mesh->data()) : Json()},
          {"asset", source.info ? ToJson(*source.info) : Json()}};
}

Table Summary(const Source& source) {
  Table table;
  if (const std::optional<v1::VersionInfo>& info = source.info) {
    table.Add({"ID", info->id()});
    if (!info->name().empty()) table.Add({"Name", info->name()});
    if (info->has_expire_time()) table.Add({"Expires", FormatMoment(FromMessage(info->expire_time()))});
  }
  const Skeleton& skeleton = source.document.skeleton;
  table.Add({"Skeleton",
             absl::StrCat(Counted(skeleton.joints.size(), "joint"), ", ", Counted(skeleton.sockets.size(), "socket"),
                          skeleton.placeholder ? " (no rig is known)" : "")});
  if (!source.document.mesh) {
    table.Add({"Mesh", "none"});
    return table;
  }
  const v1::Mesh& mesh = source.document.mesh->data();
  table.Add(
      {"Mesh", absl::StrCat(Counted(mesh.parts_size(), "part"), ", ", CountVertices(mesh), " vertices, ",
                            Counted(mesh.materials_size(), "material"), ", ", Counted(mesh.images_size(), "image"))});
  return table;
}

Table Clips(const Source& source) {
  Table table({"#", "CLIP", "LENGTH", "FPS", "TRACKS", "KEYS", "CURVES", "EVENTS", "LOOP", "PRIORITY", "ROOT"});
  auto index = source.indices.begin();
  for (const Clip& clip : source.document.clips) {
    table.Add({absl::StrCat(*index++), clip.name, FormatSeconds(clip.length),
               absl::StrFormat("%.5g", clip.frame_rate.PerSecond()), absl::StrCat(clip.tracks.size()),
               absl::StrCat(CountKeys(clip)), absl::StrCat(clip.curves.size()), absl::StrCat(clip.events.size()),
               clip.settings.loop() ? "yes" : "no", EnumWord(clip.settings.priority()),
               RootJoint(clip, source.document.skeleton)});
  }
  return table;
}

Table Events(const Clip& clip) {
  Table table({"TIME", "EVENT", "VALUE"});
  for (const Event& event : clip.events) table.Add({FormatSeconds(event.time), event.name, event.value});
  return table;
}

Table Curves(const Clip& clip) {
  Table table({"CURVE", "KIND", "KEYS"});
  for (const auto& [name, curve] : clip.curves) {
    const v1::CurveKind kind = KindOfCurve(clip, name);
    table.Add({name, kind == v1::CURVE_KIND_UNSPECIFIED ? "-" : EnumWord(kind), absl::StrCat(curve->size())});
  }
  return table;
}

Table Attributes(const Clip& clip) {
  Table table({"JOINT", "ATTRIBUTE", "VALUE"});
  for (const v1::JointAttribute& it : clip.attributes)
    table.Add({it.joint(), it.name(), Shortened(ValueOf(it).dump(), 80)});
  return table;
}

class InspectCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("inspect", "Show what a file or an ID holds",
                {"keyreel inspect fox.glb", "keyreel inspect hero/walk@3 --json"});
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadSource(console, source_, reading_));
    if (console.json()) {
      PrintJson(console, SourceToJson(source));
      return absl::OkStatus();
    }
    const std::vector<Clip>& clips = source.document.clips;
    console.PrintRaw(Summary(source).Render() + "\n" + (clips.empty() ? "No clips.\n" : Clips(source).Render()));
    if (clips.size() != 1) return absl::OkStatus();
    if (!clips[0].events.empty()) console.PrintRaw("\n" + Events(clips[0]).Render());
    if (!clips[0].curves.empty()) console.PrintRaw("\n" + Curves(clips[0]).Render());
    if (!clips[0].attributes.empty()) console.PrintRaw("\n" + Attributes(clips[0]).Render());
    return absl::OkStatus();
  }

 private:
  std::string source_;
  v1::ImportOptions reading_;
};

}  // namespace

std::unique_ptr<Command> NewInspectCommand() { return std::make_unique<InspectCommand>(); }

}  // namespace keyreel
