#include "absl/strings/str_format.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/table.h"
#include "client/workflow/source.h"
#include "core/formats/json/properties.h"
#include "core/model/composition_rules.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"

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

Json EventsToJson(absl::Span<const Event> events) {
  Json json = Json::array();
  for (const Event& event : events) json.push_back(SettingsToJson(ToMessage(event)));
  return json;
}

// Under the names that docs/properties.md lists.
Json PropertiesOf(const Clip& clip, const Source& source) {
  Json json = SettingsToJson(clip.settings, source.document.dependencies);
  json["root_joint"] = RootJoint(clip, source.document.skeleton);
  json.update(ReadOnlyProperties(clip, source.document.skeleton));
  const v1::VersionInfo info = source.info.value_or(v1::VersionInfo());
  json["skeleton"] = info.skeleton();
  json["asset_import_data"] = ChosenToJson(info.provenance());
  for (const char* of_the_version : {"author", "message"}) json["asset_import_data"].erase(of_the_version);
  json["parent_asset"] = nullptr;
  json["asset_mapping_table"] = Json::array();
  return json;
}

// A composed asset stands among the clips, with the properties that apply to it.
absl::StatusOr<Json> PropertiesOfComposed(const Source& source) {
  KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, OnlyBundle(source));
  KEYREEL_ASSIGN_OR_RETURN(const Bundle played, FlattenChildMontage(bundle));
  KEYREEL_ASSIGN_OR_RETURN(const Player player, Player::Create(played));
  KEYREEL_ASSIGN_OR_RETURN(const double length, LengthOf(bundle));
  Json json = {{"name", source.info ? source.info->name() : ""},
               {"index", 0},
               {"type", EnumWord(TypeOf(bundle))},
               {"duration", length},
               {"sequence_length", length},
               {"loop", player.loop()},
               {"additive_anim_type", EnumWord(player.additive())}};
  const Json settings = SettingsToJson(player.settings(), bundle.dependencies);
  for (const auto& setting : settings.items()) {
    if (SettingApplies(*FieldNamed(*v1::ClipSettings::descriptor(), setting.key()), *played.composition))
      json[setting.key()] = setting.value();
  }
  json["skeleton"] = source.info ? source.info->skeleton() : "";
  json["parameter_names"] = player.parameter_names();
  json["events"] = EventsToJson(player.events());
  const auto* kind = v1::Composition::descriptor()->FindFieldByNumber(bundle.composition->kind_case());
  json.update(ChosenToJson(*bundle.composition, bundle.dependencies)[kind->name()]);
  return json;
}

Json ClipToJson(const Clip& clip, size_t index, const Source& source) {
  Json json = {{"name", clip.name}, {"index", index}, {"type", "clip"}, {"duration", clip.length}};
  json.update(PropertiesOf(clip, source));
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
  Json& layers = json["layers"] = Json::array();
  for (const KeyLayer& layer : clip.layers) {
    layers.push_back({{"name", layer.name}, {"muted", layer.muted}, {"tracks", layer.tracks.size()}});
  }
  json["events"] = EventsToJson(clip.events);
  return json;
}

Json SkeletonToJson(const Skeleton& skeleton) {
  Json joints = Json::array();
  for (const Joint& joint : skeleton.joints) {
    joints.push_back(
        {{"name", joint.name}, {"parent", joint.parent == Joint::kNoParent ? "" : skeleton.joints[joint.parent].name}});
  }
  Json json = {{"joints", std::move(joints)},
               {"sockets", SettingsToJson(ToMessage(skeleton))["sockets"]},
               {"placeholder", skeleton.placeholder}};
  json.update(SettingsToJson(skeleton.settings));
  return json;
}

Json MeshToJson(const v1::Mesh& mesh) {
  return {{"parts", mesh.parts_size()},         {"vertices", CountVertices(mesh)}, {"skins", mesh.skins_size()},
          {"materials", mesh.materials_size()}, {"images", mesh.images_size()},    {"copyright", mesh.copyright()}};
}

Json SourceToJson(const Source& source, const Json& composed) {
  const Document& document = source.document;
  Json clips = composed.is_null() ? Json::array() : Json::array({composed});
  for (const Clip& clip : document.clips) {
    clips.push_back(ClipToJson(clip, source.indices[clips.size()], source));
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
  Table table({"TIME", "EVENT", "VALUE", "KIND"});
  for (const Event& event : clip.events) {
    table.Add({FormatSeconds(event.time), event.name, event.value,
               event.duration > 0     ? "state for " + FormatSeconds(event.duration)
               : event.sync_marker    ? "sync marker"
               : event.names_keyframe ? "keyframe"
                                      : "notify"});
  }
  return table;
}

// A row for each value, by the path that `set` takes. A long list of names or joints stays on one.
void AddRows(const std::string& path, const Json& value, Table& table) {
  const bool bulk = value.is_array() && !value.empty() && (!value[0].is_object() || value[0].contains("transform"));
  if (!value.is_structured() || value.empty() || bulk) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.empty() ? "" : value.dump();
    return table.Add({path, text.empty() ? "-" : Shortened(text, 100)});
  }
  const std::string prefix = path.empty() ? "" : path + ".";
  for (const auto& item : value.items()) {
    Json entry = item.value();
    std::string name = item.key();
    if (value.is_array() && entry.contains("name") && path != "events") {
      name = entry["name"];
      entry.erase("name");
    }
    AddRows(prefix + name, entry, table);
  }
}

std::string RenderProperties(const Json& properties) {
  Table table({"PROPERTY", "VALUE"});
  AddRows("", properties, table);
  return "\n" + table.Render();
}

Table Layers(const Clip& clip) {
  Table table({"KEY LAYER", "TRACKS", "MUTED"});
  for (const KeyLayer& it : clip.layers) table.Add({it.name, absl::StrCat(it.tracks.size()), it.muted ? "yes" : "no"});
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
    KEYREEL_ASSIGN_OR_RETURN(Json composed,
                             source.document.composition ? About(source_, PropertiesOfComposed(source)) : Json());
    if (console.json()) {
      PrintJson(console, SourceToJson(source, composed));
      return absl::OkStatus();
    }
    console.PrintRaw(Summary(source).Render());
    const std::vector<Clip>& clips = source.document.clips;
    if (clips.empty()) {
      Json shown = composed.is_null() ? SkeletonToJson(source.document.skeleton) : composed;
      for (const char* said : {"name", "index", "duration", "joints", "placeholder"}) shown.erase(said);
      console.PrintRaw((composed.is_null() ? "\nNo clips.\n" : "") + RenderProperties(shown));
      return absl::OkStatus();
    }
    console.PrintRaw("\n" + Clips(source).Render());
    if (clips.size() != 1) return absl::OkStatus();
    Json properties = PropertiesOf(clips[0], source);
    properties.erase("per_bone_custom_attribute_data");
    console.PrintRaw(RenderProperties(properties));
    if (!clips[0].layers.empty()) console.PrintRaw("\n" + Layers(clips[0]).Render());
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
