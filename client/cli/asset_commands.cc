// The commands that make or change an asset without touching keys: set, create, update and bake.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cli/import_flags.h"
#include "client/cli/lists.h"
#include "client/cli/play_flags.h"
#include "client/cli/result.h"
#include "client/cli/uploader.h"
#include "client/workflow/cuts.h"
#include "client/workflow/editing.h"
#include "client/workflow/pins.h"
#include "core/formats/frame_rate.h"
#include "core/formats/json/properties.h"
#include "core/model/reference_walk.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/bake.h"
#include "keyreel/edit/compose.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"

namespace keyreel {
namespace {

absl::Status Assign(Session& session, const std::vector<std::string>& assignments, Bundle& bundle, bool quiet = false) {
  const auto load = [&](const std::string& text) -> absl::StatusOr<Skeleton> {
    v1::ImportOptions bare;
    bare.set_mesh(false);
    KEYREEL_ASSIGN_OR_RETURN(Source source, LoadSource(session, text, bare));
    return std::move(source.document.skeleton);
  };
  std::vector<std::string> notes;
  const absl::Status status = SetProperties(assignments, load, bundle, &notes);
  if (!status.ok()) return absl::IsInvalidArgument(status) ? UsageError(status.message()) : status;
  if (quiet) return absl::OkStatus();
  for (const std::string& note : notes) session.Note(note);
  return absl::OkStatus();
}

class SetCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "set", "Change the settings of a clip, a composed asset or a skeleton",
        {"keyreel set hero/walk loop=true priority=movement enable_root_motion=true",
         "keyreel set hero/walk meta_data.surface=gravel platform_target_frame_rate.mobile=15",
         "keyreel set hero/attack blend_in=0.1 sections.swing.next=swing",
         "keyreel set hero/skeletons/hero sockets.Grip.joint=RightHand retarget_modes.Hips=animation_scaled",
         "keyreel set hero/moves priority=movement --dry-run", "keyreel set walk.glb rate_scale=1.2 -o walk.keyreel"});
    flags.Text("SOURCE", "", source_, "A file, an ID, or a folder of stored clips", Flags::kRequired);
    flags.Texts("SETTINGS", "NAME=VALUE", assignments_,
                "keyreel inspect lists the names. An empty value is the default", Flags::kRequired);
    result_.Define(flags, true);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    const auto change = [this](Session& session, const LoadedBundle& source) { return Set(session, source); };
    return ChangeSource(console, result_, source_, {.change = change, .reading = reading_},
                        {.mistake = MistakeForAnyClip(console)});
  }

 private:
  absl::Status MistakeForAnyClip(Session& session) const {
    // Whether a path into a list is right depends on what the clip's list holds.
    std::vector<std::string> plain = assignments_;
    std::erase_if(plain, [](const std::string& it) { return it.find('.') < it.find('='); });
    Bundle blank{.clip = Clip()};
    return Assign(session, plain, blank, true);
  }

  absl::StatusOr<Changed> Set(Session& session, const LoadedBundle& source) const {
    if (source.info && source.info->type() == v1::ASSET_TYPE_MESH && result_.output.empty()) {
      return Invalid(source.label, " is a mesh, which has no settings. Its skeleton is ", source.info->skeleton(), ".");
    }
    Changed changed{.bundle = source.bundle, .summary = "Set " + absl::StrJoin(assignments_, " ")};
    const absl::Status assigned = Assign(session, assignments_, changed.bundle);
    // Of a folder's clips, it has to say which.
    KEYREEL_RETURN_IF_ERROR(source.label == source_ ? assigned : About(source.label, assigned));
    KEYREEL_RETURN_IF_ERROR(About(source.label, Link(session, changed.bundle)));
    WarnOfTiltingRoot(session, source.label, source.bundle, changed.bundle, "keyreel edit with add-root");
    return changed;
  }

  std::string source_;
  std::vector<std::string> assignments_;
  ResultFlags result_;
  v1::ImportOptions reading_;
};

class CreateCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("create", "Build a composite, montage, blend space or other asset from clips",
                {"keyreel create blend-space-1d hero/walk hero/run --name hero/gait",
                 "keyreel create montage hero/windup hero/swing --name hero/attack --set blend_in=0.1",
                 "keyreel create child-montage hero/attack hero/axe-windup --name hero/axe-attack"});
    flags.Text("TYPE", "", type_,
               "pose-asset, composite, montage, child-montage, blend-space-1d, blend-space-2d, aim-offset-1d, "
               "aim-offset-2d, animation-blueprint or shot",
               Flags::kRequired);
    flags.Texts("ID", "", parts_, "Its parts, in order. A child montage's parent comes first", Flags::kRequired);
    flags.Texts("--set", "NAME=VALUE", assignments_, "Change a default, as keyreel set does");
    result_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const v1::AssetType type, ParseType(type_, v1::ASSET_TYPE_POSE_ASSET));
    KEYREEL_RETURN_IF_ERROR(result_.Check(""));
    Dependencies dependencies;
    std::vector<v1::Reference> references;
    std::vector<std::string> names;
    for (const std::string& part : parts_) {
      Dependencies own;
      KEYREEL_ASSIGN_OR_RETURN(references.emplace_back(), Include(console, part, own));
      const Dependency& it = *own.at(references.back().digest());
      names.push_back(it.name.empty() && it.clip && it.clip->name_is_provenance ? it.clip->name : it.name);
      dependencies.merge(own);
    }
    KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, Compose(type, references, std::move(dependencies), names));
    KEYREEL_RETURN_IF_ERROR(Assign(console, assignments_, bundle));
    KEYREEL_RETURN_IF_ERROR(Link(console, bundle));
    return SaveResult(console, result_, {},
                      {.bundle = std::move(bundle), .summary = "Create from " + absl::StrJoin(parts_, ", ")});
  }

 private:
  absl::StatusOr<v1::Reference> Include(Console& console, const std::string& part, Dependencies& dependencies) const {
    if (!IsFile(part)) {
      KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
      return client.Include(part, dependencies, console.WithProgress(part));
    }
    if (result_.output.empty())
      return UsageError(part + " is a file, and a stored asset uses only stored ones. Upload it first.");
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle file, LoadBundle(console, part));
    if (!file.bundle.clip && !file.bundle.composition) return Invalid(part, " has no animation. Give a clip.");
    return AddDependency(file.bundle, dependencies);
  }

  std::string type_;
  std::vector<std::string> parts_;
  std::vector<std::string> assignments_;
  ResultFlags result_;
};

class UpdateCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("update", "Rebuild a cut from the newest solve of its take, and move pins to the newest versions",
                {"keyreel update hero/gait", "keyreel update hero/moves --dry-run",
                 "keyreel update hero/moves/walk --theirs LeftHand --ours all"});
    flags.Text("ID", "", id_, "A cut, an asset that refers to others, or a folder of them", Flags::kRequired);
    DefineChoiceFlags(flags, "the take", choices_.ours, choices_.theirs);
    result_.Define(flags, true);
  }

  absl::Status Run(Console& console) override {
    const auto change = [this](Session& session, const LoadedBundle& source) { return Update(session, source); };
    return ChangeSource(console, result_, id_, {.change = change}, {.composed = true});
  }

 private:
  absl::StatusOr<Changed> Update(Session& session, const LoadedBundle& source) {
    const bool is_cut = source.info && source.info->provenance().has_recipe();
    KEYREEL_ASSIGN_OR_RETURN(Changed changed,
                             is_cut ? UpdateCut(session, source, choices_, takes_) : Changed{source.bundle});
    if ((is_cut || source.label != id_) && FindReferences(changed.bundle).empty()) return changed;
    std::vector<std::string> names;
    KEYREEL_ASSIGN_OR_RETURN(changed.bundle,
                             About(source.label, UpdatePins(session, changed.bundle, &names, source.label != id_)));
    if (!changed.recipe) changed.summary = "Update " + absl::StrJoin(names, ", ");
    return changed;
  }

  std::string id_;
  MergeChoices choices_;
  ResultFlags result_;
  SourceCache takes_;
};

class BakeCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("bake", "Record a composed asset as a plain clip",
                {"keyreel bake hero/combo -o combo.fbx", "keyreel bake hero/gait --param x=0.5 --name hero/jog"});
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    flags.Texts("--param", "NAME=VALUE", parameters_, "Set an axis, a pose's weight or a blueprint's parameter");
    flags.Text("--slot", "NAME", options_.slot, "The slot of a montage or the character of a shot (default its first)");
    DefineNumber(flags, "--duration", "SECONDS", "How much of a blueprint or pose asset", 0, options_.length);
    DefineNumber(flags, "--fps", "NUMBER", "Frames a second (default the highest among its clips)", 0.001, rate_);
    result_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_RETURN_IF_ERROR(result_.Check(""));
    KEYREEL_ASSIGN_OR_RETURN(const auto parameters, ParseParameters(parameters_, false));
    for (const ParameterChange& parameter : parameters) options_.parameters[parameter.name] = parameter.value;
    if (rate_) {
      KEYREEL_ASSIGN_OR_RETURN(options_.frame_rate, About("--fps", TypedFrameRate(*rate_)));
    }
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle source, LoadBundle(console, source_));
    Warnings warnings;
    KEYREEL_ASSIGN_OR_RETURN(Bundle baked, About(source_, Bake(source.bundle, options_, &warnings)));
    console.WarnAll(warnings, source_);
    const bool stored = source.info && !source.info->has_expire_time();
    // The server lends it the skeleton's mesh, as it did the source.
    if (stored && result_.output.empty()) baked.mesh = nullptr;
    std::string skeleton = stored ? source.info->id() : "";
    KEYREEL_ASSIGN_OR_RETURN(const Bundle part, CharacterOf(source.bundle, options_.slot));
    if (stored && part.composition->has_shot()) skeleton = part.composition->shot().characters(0).linked().id();
    return SaveResult(console, result_, source, {std::move(baked), skeleton, "Bake " + source_});
  }

 private:
  std::string source_;
  std::vector<std::string> parameters_;
  std::optional<double> rate_;
  BakeOptions options_;
  ResultFlags result_;
};

}  // namespace

std::unique_ptr<Command> NewSetCommand() { return std::make_unique<SetCommand>(); }
std::unique_ptr<Command> NewCreateCommand() { return std::make_unique<CreateCommand>(); }
std::unique_ptr<Command> NewUpdateCommand() { return std::make_unique<UpdateCommand>(); }
std::unique_ptr<Command> NewBakeCommand() { return std::make_unique<BakeCommand>(); }

}  // namespace keyreel
