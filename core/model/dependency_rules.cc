#include "core/model/dependency_rules.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/model/blueprint_rules.h"
#include "core/model/id.h"
#include "core/model/reference_walk.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"
#include "keyreel/model/settings.h"

namespace keyreel {

// What may be referred to.
enum class Survey::Role : uint8_t { kClip, kSequence, kMontage, kPlayable };

namespace {

// Seconds. Playback does not tell closer times apart.
constexpr double kSameTime = 1e-6;

absl::Status TooDeep() {
  return Invalid("its assets are nested more than ", kMaxNesting,
                 " deep, or form a cycle. Bake some of them to clips.");
}

std::string AdditiveWords(v1::AdditiveType type) {
  return type == v1::ADDITIVE_TYPE_NONE ? "not additive" : "additive in " + EnumWord(type);
}

// Holds the parts of one track, blend space or node to one kind of additive.
class AdditiveAgreement {
 public:
  absl::Status Add(const std::string& part, v1::AdditiveType type) {
    if (!first_) {
      first_ = part;
      type_ = type;
    }
    if (type == type_) return absl::OkStatus();
    return Invalid(*first_, " is ", AdditiveWords(type_), ", but ", part, " is ", AdditiveWords(type),
                   ". Give them the same additive_anim_type.");
  }

  v1::AdditiveType type() const { return type_; }

 private:
  std::optional<std::string> first_;
  v1::AdditiveType type_ = v1::ADDITIVE_TYPE_NONE;
};

std::vector<const v1::Reference*> ClipsOf(const v1::Montage& montage) {
  std::vector<const v1::Reference*> clips;
  for (const v1::Slot& slot : montage.slots()) {
    for (const v1::Segment& segment : slot.segments()) clips.push_back(&segment.clip());
  }
  return clips;
}

bool HasInput(const Dependency& asset, const std::string& name) {
  if (!asset.composition) return false;
  const auto named = [&](const auto& items) {
    return std::any_of(items.begin(), items.end(), [&](const auto& item) { return item.name() == name; });
  };
  const v1::Composition& it = *asset.composition;
  return named(it.blend_space().axes()) || named(it.aim_offset().axes()) || named(it.pose_asset().poses());
}

absl::StatusOr<v1::AdditiveType> Combine(const v1::Node& node,
                                         const absl::flat_hash_map<absl::string_view, v1::AdditiveType>& types) {
  if (node.has_additive()) {
    if (types.at(node.additive().additive()) != v1::ADDITIVE_TYPE_NONE) return types.at(node.additive().base());
    return Invalid("it adds ", Quoted(node.additive().additive()),
                   ", which is not additive. Set additive_anim_type on that node's clips.");
  }
  AdditiveAgreement agreement;
  for (const absl::string_view input : InputsOf(node))
    KEYREEL_RETURN_IF_ERROR(agreement.Add(Quoted(input), types.at(input)));
  return agreement.type();
}

absl::Status CheckJoints(const Dependency& dependency, const Skeleton& skeleton) {
  if (dependency.skeleton->placeholder && !skeleton.placeholder) {
    return Invalid(
        "it has no rig, so its keys mean nothing on this skeleton. Upload it with --rig or --skeleton first.");
  }
  const auto first = dependency.skeleton->joints.begin();
  const Skeleton pinned{.joints = {first, first + static_cast<ptrdiff_t>(dependency.joint_count)},
                        .placeholder = dependency.skeleton->placeholder};
  const absl::Status fit = CheckFit(pinned, skeleton);
  return fit.ok() ? fit : Invalid(fit.message(), " To move a clip to other joints, retarget it.");
}

absl::Status CheckAllJoints(const Bundle& bundle) {
  absl::Status status;
  if (!bundle.composition || !bundle.composition->has_shot()) {
    WalkDependencies(bundle, true, [&](const v1::Reference& reference, const Dependency* dependency) {
      if (dependency == nullptr || !status.ok()) return;
      status = About(Describe(reference, bundle.dependencies), CheckJoints(*dependency, bundle.skeleton));
    });
    return status;
  }
  for (const v1::Character& character : bundle.composition->shot().characters()) {
    const auto linked = bundle.dependencies.find(character.linked().digest());
    if (linked == bundle.dependencies.end()) continue;
    const auto track = std::make_shared<v1::Composition>();
    *track->mutable_composite()->mutable_segments() = character.segments();
    KEYREEL_RETURN_IF_ERROR(
        About("character " + Quoted(character.name()),
              CheckAllJoints({*linked->second->skeleton, nullptr, {}, track, bundle.dependencies})));
  }
  return status;
}

absl::Status CheckWithin(const std::string& which, double time, double length) {
  if (time <= length + kSameTime) return absl::OkStatus();
  return Invalid(which, " is at ", time, " s, past the end at ", length, " s. Move it or remove it.");
}

absl::Status CheckSections(const v1::Montage& montage, double length, Survey& survey) {
  std::vector<double> origins;
  double end = 0;
  for (const v1::Segment& segment : montage.slots(0).segments()) {
    KEYREEL_ASSIGN_OR_RETURN(const Facts part, survey.Of(segment.clip()));
    origins.push_back(end + segment.gap());
    end = origins.back() + SpanOf(segment, part).length;
  }
  std::multimap<double, const v1::Section*> starts;
  for (const v1::Section& section : montage.sections()) {
    const std::string which = "section " + Quoted(section.name());
    const double start = (section.has_segment() ? origins[section.segment()] : 0) + section.time();
    KEYREEL_RETURN_IF_ERROR(CheckWithin(which, start, length));
    for (auto near = starts.lower_bound(start - kSameTime); near != starts.upper_bound(start + kSameTime); ++near) {
      const v1::Section& other = *near->second;
      // A clip of no length has a section like any other.
      if (section.has_segment() && other.has_segment() && section.segment() != other.segment() &&
          section.time() == other.time()) {
        continue;
      }
      return Invalid(which, " starts at ", start, " s, as ", Quoted(other.name()),
                     " does. Check its name, or give it a time of its own.");
    }
    starts.emplace(start, &section);
  }
  return absl::OkStatus();
}

// Its own events and sections can all be reached.
absl::Status CheckTimeline(const v1::Composition& composition, Survey& survey) {
  KEYREEL_ASSIGN_OR_RETURN(const Facts facts, survey.Of(composition));
  for (const v1::Event& event : composition.events())
    KEYREEL_RETURN_IF_ERROR(CheckWithin("event " + Quoted(event.name()), event.time(), facts.length));
  return composition.has_montage() ? CheckSections(composition.montage(), facts.length, survey) : absl::OkStatus();
}

}  // namespace

SegmentSpan SpanOf(const v1::Segment& segment, const Facts& clip) {
  SegmentSpan span{.start = std::min(segment.start(), clip.length),
                   .end = segment.has_end() ? std::min(segment.end(), clip.length) : clip.length,
                   .rate = segment.rate() * (std::abs(clip.rate_scale) < 1 / kMaxRate ? 1 : clip.rate_scale)};
  span.length = segment.loops() * (span.end - span.start) / std::abs(span.rate);
  return span;
}

absl::StatusOr<Facts> Survey::Of(const v1::Reference& reference) {
  if (const auto known = known_.find(reference.digest()); known != known_.end()) return known->second;
  const auto found = dependencies_.find(reference.digest());
  if (found == dependencies_.end()) return MissingDependency(reference);
  if (open_ >= kMaxNesting) return TooDeep();
  ++open_;
  absl::StatusOr<Facts> facts = found->second->clip ? Of(*found->second->clip) : Of(*found->second->composition);
  --open_;
  // Only the outermost name is given, so that the message stays short.
  if (!facts.ok()) return open_ == 0 ? About(Describe(reference, dependencies_), facts.status()) : facts.status();
  return known_[reference.digest()] = *facts;
}

absl::StatusOr<Facts> Survey::Include(const v1::Reference& reference, Role role, Facts& user) {
  KEYREEL_ASSIGN_OR_RETURN(const Facts part, Of(reference));
  const bool clip = part.type == v1::ASSET_TYPE_CLIP;
  const bool montage = part.type == v1::ASSET_TYPE_MONTAGE;
  absl::string_view wanted;
  if (role == Role::kClip && !clip) wanted = "a clip";
  if (role == Role::kSequence && !clip && part.type != v1::ASSET_TYPE_COMPOSITE) wanted = "a clip or a composite";
  if (role == Role::kMontage && !montage) wanted = "a montage";
  if (role == Role::kPlayable &&
      (montage || part.type == v1::ASSET_TYPE_CHILD_MONTAGE || part.type == v1::ASSET_TYPE_ANIMATION_BLUEPRINT ||
       part.type == v1::ASSET_TYPE_SHOT)) {
    wanted = "a clip, composite, pose asset, blend space or aim offset";
  }
  if (!wanted.empty()) {
    return Invalid(Describe(reference, dependencies_), " is ", TypeWords(part.type), ". Only ", wanted,
                   " can go here.");
  }
  if (role == Role::kSequence && std::abs(part.rate_scale) < 1 / kMaxRate) {
    return Invalid(Describe(reference, dependencies_), " has a rate_scale of ", part.rate_scale,
                   ", so as a segment or a sample it would never end. Set another rate_scale on it.");
  }
  user.parts += part.parts;
  user.depth = std::max(user.depth, part.depth + 1);
  if (user.depth > kMaxNesting) return TooDeep();
  KEYREEL_RETURN_IF_ERROR(CheckCount(user.parts, kMaxPlayedParts, "uses of assets, counting those within others"));
  return part;
}

absl::StatusOr<Facts> Survey::Of(const Clip& clip) {
  Facts facts{
      .length = clip.length, .rate_scale = clip.settings.rate_scale(), .additive = clip.settings.additive_anim_type()};
  if (clip.settings.has_ref_pose_seq()) {
    KEYREEL_RETURN_IF_ERROR(About("ref_pose_seq", Include(clip.settings.ref_pose_seq(), Role::kClip, facts).status()));
  }
  return facts;
}

absl::Status Survey::AddTrack(const google::protobuf::RepeatedPtrField<v1::Segment>& segments, bool first,
                              Facts& facts) {
  AdditiveAgreement agreement;
  double length = 0;
  // How long the last segment plays after its own crossfade.
  double alone = 0;
  for (const v1::Segment& segment : segments) {
    KEYREEL_ASSIGN_OR_RETURN(const Facts part, Include(segment.clip(), Role::kSequence, facts));
    KEYREEL_RETURN_IF_ERROR(agreement.Add(Describe(segment.clip(), dependencies_), part.additive));
    const double own = SpanOf(segment, part).length;
    if (segment.crossfade() > std::min(alone, own) + kSameTime) {
      return Invalid(Describe(segment.clip(), dependencies_), " fades in over ", segment.crossfade(),
                     " s, but there is room for ", std::min(alone, own), " s. Shorten the crossfade.");
    }
    alone = own - segment.crossfade();
    length += segment.gap() + alone;
  }
  if (length > kMaxSeconds) return Invalid("it would last ", length, " s. The most is ", kMaxSeconds, " s.");
  facts.length = std::max(facts.length, length);
  if (first) facts.additive = agreement.type();
  return absl::OkStatus();
}

absl::Status Survey::AddCharacter(const v1::Character& character, Facts& facts) {
  KEYREEL_RETURN_IF_ERROR(About("linked", Include(character.linked(), Role::kClip, facts).status()));
  KEYREEL_RETURN_IF_ERROR(AddTrack(character.segments(), true, facts));
  if (facts.additive == v1::ADDITIVE_TYPE_NONE) return absl::OkStatus();
  return Invalid("its clips are additive, and a shot has nothing to add them to. Give it plain clips.");
}

absl::Status Survey::AddChild(const v1::ChildMontage& child, Facts& facts) {
  KEYREEL_ASSIGN_OR_RETURN(const Facts parent,
                           About("parent_asset", Include(child.parent_asset(), Role::kMontage, facts)));
  facts.length = parent.length;
  facts.rate_scale = parent.rate_scale;
  facts.additive = parent.additive;
  absl::flat_hash_map<absl::string_view, int> uses;
  for (const v1::Reference* clip : ClipsOf(dependencies_.at(child.parent_asset().digest())->composition->montage())) {
    ++uses[clip->digest()];
  }
  for (const v1::AssetMapping& row : child.asset_mapping_table()) {
    const std::string source = Describe(row.source(), dependencies_);
    const auto used = uses.extract(row.source().digest());
    if (!used) {
      return Invalid("asset_mapping_table: ", source, " is mapped twice, or is not in ",
                     Describe(child.parent_asset(), dependencies_), ". Remove that row.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const Facts from, Of(row.source()));
    AdditiveAgreement agreement;
    KEYREEL_RETURN_IF_ERROR(agreement.Add(source, from.additive));
    for (int use = 0; use < used.mapped(); ++use) {
      KEYREEL_ASSIGN_OR_RETURN(const Facts to, Include(row.target(), Role::kSequence, facts));
      KEYREEL_RETURN_IF_ERROR(agreement.Add(Describe(row.target(), dependencies_), to.additive));
    }
  }
  return absl::OkStatus();
}

absl::Status Survey::AddSamples(const v1::BlendSpace& space, bool aim, Facts& facts) {
  AdditiveAgreement agreement;
  for (const v1::BlendSample& sample : space.samples()) {
    KEYREEL_ASSIGN_OR_RETURN(const Facts part, Include(sample.clip(), Role::kSequence, facts));
    const std::string name = Describe(sample.clip(), dependencies_);
    if (aim && part.additive != v1::ADDITIVE_TYPE_MESH_SPACE) {
      return Invalid(
          name, " is ", AdditiveWords(part.additive),
          ", and an aim offset's samples must be additive in mesh space. Set additive_anim_type=mesh_space on it.");
    }
    KEYREEL_RETURN_IF_ERROR(agreement.Add(name, part.additive));
    v1::Segment whole;
    whole.set_rate(sample.rate());
    facts.length = std::max(facts.length, SpanOf(whole, part).length);
  }
  facts.additive = agreement.type();
  return absl::OkStatus();
}

absl::Status Survey::AddPoses(const v1::PoseAsset& asset, Facts& facts) {
  if (asset.additive()) facts.additive = v1::ADDITIVE_TYPE_LOCAL_SPACE;
  for (const v1::AssetPose& pose : asset.poses()) {
    if (!pose.has_clip()) continue;
    KEYREEL_RETURN_IF_ERROR(About("pose " + Quoted(pose.name()), Include(pose.clip(), Role::kClip, facts).status()));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::AdditiveType> Survey::AddPlayer(const v1::PlayerNode& player, Facts& facts) {
  KEYREEL_ASSIGN_OR_RETURN(const Facts part, Include(player.asset(), Role::kPlayable, facts));
  for (const v1::NamedText& input : player.inputs()) {
    if (HasInput(*dependencies_.at(player.asset().digest()), input.name())) continue;
    return Invalid(Describe(player.asset(), dependencies_), " has no axis or pose named ", Quoted(input.name()),
                   ". Remove that input.");
  }
  return part.additive;
}

absl::Status Survey::AddGraph(const v1::Blueprint& blueprint, Facts& facts) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<int> order, OrderNodes(blueprint));
  absl::flat_hash_map<absl::string_view, v1::AdditiveType> types;
  for (const int index : order) {
    const v1::Node& node = blueprint.nodes(index);
    KEYREEL_ASSIGN_OR_RETURN(const v1::AdditiveType type,
                             About("node " + Quoted(node.name()),
                                   node.has_player() ? AddPlayer(node.player(), facts) : Combine(node, types)));
    types[node.name()] = type;
  }
  facts.additive = types.at(blueprint.output());
  return absl::OkStatus();
}

absl::StatusOr<Facts> Survey::Of(const v1::Composition& composition) {
  Facts facts{.type = TypeOf(composition), .rate_scale = composition.settings().rate_scale()};
  absl::Status status;
  if (composition.has_pose_asset()) status = AddPoses(composition.pose_asset(), facts);
  if (composition.has_composite()) status = AddTrack(composition.composite().segments(), true, facts);
  if (composition.has_child_montage()) status = AddChild(composition.child_montage(), facts);
  if (composition.has_blend_space()) status = AddSamples(composition.blend_space(), false, facts);
  if (composition.has_aim_offset()) status = AddSamples(composition.aim_offset(), true, facts);
  if (composition.has_blueprint()) status = AddGraph(composition.blueprint(), facts);
  for (const v1::Slot& slot : composition.montage().slots()) {
    if (!status.ok()) break;
    status = About("slot " + Quoted(slot.name()),
                   AddTrack(slot.segments(), &slot == &composition.montage().slots(0), facts));
  }
  for (const v1::Character& character : composition.shot().characters()) {
    if (status.ok()) status = About("character " + Quoted(character.name()), AddCharacter(character, facts));
  }
  if (!status.ok()) return status;
  facts.length = std::max(facts.length, composition.shot().min_length());
  return facts;
}

absl::Status MissingDependency(const v1::Reference& reference) {
  return absl::FailedPreconditionError(absl::StrCat(
      "it needs ", Describe(reference, {}), ", which did not come with it. Fetch it from the server that has both."));
}

absl::Status ValidateUses(const Bundle& bundle) {
  absl::Status status = CheckAllJoints(bundle);
  if (!status.ok() || !CheckComplete(bundle).ok()) return status;
  Survey survey(bundle.dependencies);
  if (bundle.clip) KEYREEL_RETURN_IF_ERROR(survey.Of(*bundle.clip).status());
  if (bundle.composition) KEYREEL_RETURN_IF_ERROR(CheckTimeline(*bundle.composition, survey));
  const v1::Reference& poses = SettingsOf(bundle).preview_pose_asset();
  const auto preview = bundle.dependencies.find(poses.digest());
  if (preview == bundle.dependencies.end()) return absl::OkStatus();
  if (preview->second->composition && preview->second->composition->has_pose_asset()) return absl::OkStatus();
  return Invalid("preview_pose_asset: ", Describe(poses, bundle.dependencies),
                 " is not a pose asset. Create one from it.");
}

absl::Status CheckLasting(const v1::Reference& reference) {
  const absl::StatusOr<AssetId> id = ParseId(reference.id());
  if (!id.ok() || !id->temporary()) return absl::OkStatus();
  return Invalid("it refers to ", id->ToString(),
                 ", which will expire. A stored asset cannot use a preview or live ID: upload that first.");
}

absl::Status CheckStorable(const Bundle& bundle, absl::string_view id_or_name) {
  for (const FoundReference& found : FindReferences(bundle)) KEYREEL_RETURN_IF_ERROR(CheckLasting(*found.reference));
  v1::Reference self;
  self.set_id(std::string(id_or_name));
  absl::Status status;
  WalkDependencies(bundle, false, [&](const v1::Reference& reference, const Dependency* dependency) {
    v1::Reference named;
    if (dependency != nullptr) named.set_id(dependency->name);
    if (!SameAsset(reference, self) && !SameAsset(named, self)) return;
    status = Invalid("it would use ", Describe(reference, bundle.dependencies),
                     ", a version of itself, and so form a cycle. Store it under another name, or use a copy.");
  });
  return status;
}

void FollowParent(v1::Composition& composition, const Dependencies& dependencies) {
  const auto parent = dependencies.find(composition.child_montage().parent_asset().digest());
  if (parent == dependencies.end() || !parent->second->composition) return;
  absl::flat_hash_set<absl::string_view> digests;
  absl::flat_hash_map<int64_t, const v1::Reference*> by_asset;
  for (const v1::Reference* clip : ClipsOf(parent->second->composition->montage())) {
    digests.insert(clip->digest());
    if (const absl::StatusOr<AssetId> id = ParseId(clip->id()); id.ok() && id->number != 0)
      by_asset.emplace(id->number, clip);
  }
  for (v1::AssetMapping& row : *composition.mutable_child_montage()->mutable_asset_mapping_table()) {
    const absl::StatusOr<AssetId> id = ParseId(row.source().id());
    if (digests.contains(row.source().digest()) || !id.ok() || !by_asset.contains(id->number)) continue;
    *row.mutable_source() = *by_asset[id->number];
  }
}

}  // namespace keyreel
