#include "keyreel/edit/compose.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/edit/graph_edits.h"
#include "core/edit/segment_edits.h"
#include "core/model/dependency_rules.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

using Parts = absl::Span<const v1::Reference>;

class Composer {
 public:
  Composer(Parts parts, absl::Span<const std::string> names, const Dependencies& dependencies)
      : parts_(parts), names_(names), dependencies_(dependencies) {}

  void Composite(v1::Composite& composite) const {
    for (const v1::Reference& part : parts_) *composite.add_segments()->mutable_clip() = part;
  }

  void Montage(v1::Montage& montage) const {
    v1::Slot& slot = *montage.add_slots();
    UniqueNames names;
    for (size_t index = 0; index < parts_.size(); ++index) {
      const std::string name = names.Take(NameOf(index));
      if (!montage.sections().empty()) montage.mutable_sections()->rbegin()->set_next(name);
      v1::Section& section = *montage.add_sections();
      section.set_name(name);
      section.set_segment(slot.segments_size());
      *slot.add_segments()->mutable_clip() = parts_[index];
    }
  }

  void Shot(v1::Shot& shot) const {
    UniqueNames names;
    for (size_t index = 0; index < parts_.size(); ++index) {
      AddCharacter(names.Take(NameOf(index)), parts_[index], shot);
    }
  }

  absl::Status ChildMontage(v1::ChildMontage& child) const {
    *child.mutable_parent_asset() = parts_[0];
    const CompositionPtr& parent = Find(parts_[0]).composition;
    if (!parent || !parent->has_montage()) return absl::OkStatus();
    std::set<std::string> seen;
    for (const v1::Slot& slot : parent->montage().slots()) {
      for (const v1::Segment& segment : slot.segments()) {
        if (!seen.insert(segment.clip().digest()).second || seen.size() >= parts_.size()) continue;
        v1::AssetMapping& row = *child.add_asset_mapping_table();
        *row.mutable_source() = segment.clip();
        *row.mutable_target() = parts_[seen.size()];
      }
    }
    if (seen.size() + 1 >= parts_.size()) return absl::OkStatus();
    return Invalid("the parent plays ", Counted(seen.size(), "clip"), ", but ", parts_.size() - 1,
                   " were given to replace them. Give no more than it has.");
  }

  void BlendSpace(int axes, v1::Composition& composition, v1::BlendSpace& space) const {
    composition.mutable_settings()->set_loop(true);
    for (int axis = 0; axis < axes; ++axis) space.add_axes()->set_name(axis == 0 ? "x" : "y");
    const auto count = static_cast<int>(parts_.size());
    const int columns = axes == 1 ? count : static_cast<int>(std::ceil(std::sqrt(count)));
    const int rows = (count + columns - 1) / columns;
    for (int index = 0; index < count; ++index) {
      const std::div_t place = std::div(index, columns);
      v1::BlendSample& sample = *space.add_samples();
      *sample.mutable_clip() = parts_[index];
      sample.set_x(place.rem / std::max(columns - 1.0, 1.0));
      sample.set_y(place.quot / std::max(rows - 1.0, 1.0));
    }
  }

  absl::Status PoseAsset(v1::PoseAsset& asset) const {
    UniqueNames names;
    const auto add = [&](const std::string& name, const v1::Reference& clip, double time) {
      v1::AssetPose& pose = *asset.add_poses();
      pose.set_name(names.Take(name));
      *pose.mutable_clip() = clip;
      pose.set_time(time);
    };
    const std::optional<Clip>& only = Find(parts_[0]).clip;
    if (parts_.size() > 1 || !only) {
      for (size_t index = 0; index < parts_.size(); ++index) add(NameOf(index), parts_[index], 0);
      return absl::OkStatus();
    }
    const int64_t frames = SampledFrames(*only);
    KEYREEL_RETURN_IF_ERROR(CheckCount(frames + 1, kMaxCompositionItems, "poses, at one for each frame"));
    std::map<int64_t, std::string> named;
    for (const Event& event : only->events)
      named.emplace(std::llround(event.time * only->frame_rate.PerSecond()), event.name);
    for (int64_t frame = 0; frame <= frames; ++frame) {
      add(named.try_emplace(frame, absl::StrCat("pose", frame)).first->second, parts_[0],
          std::min(only->frame_rate.Seconds(frame), only->length));
    }
    return absl::OkStatus();
  }

  absl::Status Blueprint(v1::Blueprint& blueprint) const {
    UniqueNames names;
    for (const char* own : {"state", "states", "slot"}) names.Reserve(own);
    std::vector<std::string> states;
    std::vector<std::string> additives;
    Survey survey(dependencies_);
    for (size_t index = 0; index < parts_.size(); ++index) {
      const v1::Reference& part = parts_[index];
      KEYREEL_ASSIGN_OR_RETURN(const Facts facts, survey.Of(part));
      v1::Node& node = *blueprint.add_nodes();
      node.set_name(names.Take(NameOf(index)));
      *node.mutable_player()->mutable_asset() = part;
      node.mutable_player()->set_loop(true);
      (facts.additive == v1::ADDITIVE_TYPE_NONE ? states : additives).push_back(node.name());
      if (const CompositionPtr& asset = Find(part).composition) AddParametersFor(*asset, blueprint);
    }
    if (states.empty())
      return Invalid("every part is additive, so there is nothing to add them to. Give a plain clip too.");
    std::string top = states.size() == 1 ? states.front() : AddMachine(states, blueprint);
    for (const std::string& additive : additives) {
      v1::Node& node = *blueprint.add_nodes();
      node.set_name(names.Take("add " + additive));
      node.mutable_additive()->set_base(std::exchange(top, node.name()));
      node.mutable_additive()->set_additive(additive);
      node.mutable_additive()->mutable_weight()->set_parameter(additive);
      AddParameter(additive, 1, blueprint);
    }
    v1::Node& slot = *blueprint.add_nodes();
    slot.set_name("slot");
    slot.mutable_slot()->set_input(top);
    blueprint.set_output(slot.name());
    return absl::OkStatus();
  }

 private:
  const Dependency& Find(const v1::Reference& part) const { return *dependencies_.at(part.digest()); }

  std::string NameOf(size_t part) const {
    const std::string given = names_.size() == parts_.size() ? names_[part] : "";
    if (!given.empty()) return std::string(LastSegmentOf(given));
    const Dependency& it = Find(parts_[part]);
    if (!it.name.empty()) return std::string(LastSegmentOf(it.name));
    return it.clip && !it.clip->name.empty() ? it.clip->name : "clip";
  }

  // Every state leads to every other through one conduit, by the parameter "state".
  static std::string AddMachine(const std::vector<std::string>& states, v1::Blueprint& blueprint) {
    AddParameter("state", 0, blueprint);
    v1::Node& node = *blueprint.add_nodes();
    node.set_name("states");
    v1::StateMachineNode& machine = *node.mutable_state_machine();
    const auto connect = [&](const std::string& from, const std::string& to, v1::Comparison is, int number) {
      v1::Transition& transition = *machine.add_transitions();
      transition.set_from(from);
      transition.set_to(to);
      v1::Condition& condition = *transition.add_rule();
      condition.set_parameter("state");
      condition.set_is(is);
      condition.set_value(number);
    };
    for (const std::string& name : states) {
      connect(name, "state", v1::COMPARISON_NOT_EQUAL, machine.states_size());
      connect("state", name, v1::COMPARISON_EQUAL, machine.states_size());
      v1::State& state = *machine.add_states();
      state.set_name(name);
      state.set_node(name);
    }
    machine.add_states()->set_name("state");
    return node.name();
  }

  Parts parts_;
  absl::Span<const std::string> names_;
  const Dependencies& dependencies_;
};

absl::Status Fill(v1::AssetType type, const Composer& composer, v1::Composition& composition) {
  switch (type) {
    case v1::ASSET_TYPE_POSE_ASSET:
      return composer.PoseAsset(*composition.mutable_pose_asset());
    case v1::ASSET_TYPE_CHILD_MONTAGE:
      return composer.ChildMontage(*composition.mutable_child_montage());
    case v1::ASSET_TYPE_ANIMATION_BLUEPRINT:
      return composer.Blueprint(*composition.mutable_blueprint());
    case v1::ASSET_TYPE_COMPOSITE:
      composer.Composite(*composition.mutable_composite());
      break;
    case v1::ASSET_TYPE_SHOT:
      composer.Shot(*composition.mutable_shot());
      break;
    case v1::ASSET_TYPE_MONTAGE:
      composer.Montage(*composition.mutable_montage());
      break;
    case v1::ASSET_TYPE_BLEND_SPACE_1D:
    case v1::ASSET_TYPE_BLEND_SPACE_2D:
      composer.BlendSpace(type == v1::ASSET_TYPE_BLEND_SPACE_1D ? 1 : 2, composition,
                          *composition.mutable_blend_space());
      break;
    case v1::ASSET_TYPE_AIM_OFFSET_1D:
    case v1::ASSET_TYPE_AIM_OFFSET_2D:
      composer.BlendSpace(type == v1::ASSET_TYPE_AIM_OFFSET_1D ? 1 : 2, composition, *composition.mutable_aim_offset());
      break;
    default:
      return Invalid(TypeWords(type), " is not built from clips. Upload one instead.");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Bundle> Compose(v1::AssetType type, absl::Span<const v1::Reference> parts, Dependencies dependencies,
                               absl::Span<const std::string> names) {
  if (parts.empty()) return Invalid(TypeWords(type), " needs at least one part. Give a clip.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(parts.size(), kMaxCompositionItems, "parts"));
  const Skeleton* largest = nullptr;
  for (const v1::Reference& part : parts) {
    const auto found = dependencies.find(part.digest());
    if (found == dependencies.end()) return MissingDependency(part);
    const Skeleton& skeleton = *found->second->skeleton;
    if (largest == nullptr || skeleton.joints.size() > largest->joints.size()) largest = &skeleton;
  }
  const auto composition = std::make_shared<v1::Composition>();
  KEYREEL_RETURN_IF_ERROR(Fill(type, Composer(parts, names, dependencies), *composition));
  Bundle bundle{.skeleton = *largest, .composition = composition, .dependencies = std::move(dependencies)};
  DropUnusedDependencies(bundle);
  KEYREEL_RETURN_IF_ERROR(CheckComplete(bundle));
  KEYREEL_RETURN_IF_ERROR(Validate(bundle));
  return bundle;
}

}  // namespace keyreel
