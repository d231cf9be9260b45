#include "client/editor/document/performer.h"

#include <algorithm>
#include <cmath>

#include "core/model/messages.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr double kEndlessSeconds = 10;

void Place(const WorldTransform& placement, WorldTransform& world) {
  world.position = placement.position + placement.basis * world.position;
  world.rotation = placement.rotation * world.rotation;
  world.basis = placement.basis * world.basis;
  world.unscaled_basis = placement.basis * world.unscaled_basis;
}

void AddCurves(const Player& player, const Frame& frame, std::map<std::string, float>& curves) {
  for (size_t curve = 0; curve < frame.curves.size(); ++curve)
    curves[player.curve_names()[curve]] += frame.curves[curve];
}

std::optional<WorldTransform> FindHold(const Figure& figure, const std::string& name) {
  const std::vector<Socket>& sockets = figure.skeleton().sockets;
  const auto socket = std::ranges::find(sockets, name, &Socket::name);
  const int joint = figure.FindJoint(socket == sockets.end() ? name : socket->joint);
  if (joint == Joint::kNoParent) return std::nullopt;
  return Attach(figure.world[joint], socket == sockets.end() ? Transform() : socket->offset);
}

}  // namespace

int Figure::FindJoint(const std::string& name) const {
  const std::vector<Joint>& joints = skeleton().joints;
  const auto found = std::find_if(joints.begin(), joints.end(), [&](const Joint& it) { return it.name == name; });
  return found == joints.end() ? Joint::kNoParent : static_cast<int>(found - joints.begin());
}

const WorldTransform& Figure::ParentOf(int joint) const {
  const int parent = skeleton().joints[joint].parent;
  if (parent == Joint::kNoParent) return placement;
  return static_cast<size_t>(joint) < own_joints ? world[parent] : unsolved[parent];
}

absl::StatusOr<std::shared_ptr<Performer>> Performer::Create(const BundlePtr& motion, const BundlePtr& character,
                                                             const Casting& casting) {
  if (motion->composition && motion->composition->has_shot()) return CreateTroupe(motion, casting.wardrobe);
  return CreateOne(motion, character, casting);
}

absl::StatusOr<std::shared_ptr<Performer>> Performer::CreateOne(const BundlePtr& motion, const BundlePtr& character,
                                                                const Casting& casting) {
  const Player::Options options{character == motion ? nullptr : &character->skeleton, true, casting.slot};
  KEYREEL_ASSIGN_OR_RETURN(Player player, Player::Create(*motion, options));
  std::shared_ptr<Performer> made(new Performer(std::move(player), *motion, character));
  if (casting.base) {
    KEYREEL_ASSIGN_OR_RETURN(made->base_, Player::Create(*casting.base, {.skeleton = &character->skeleton}));
  } else if (motion->composition && !motion->composition->has_shot()) {
    KEYREEL_ASSIGN_OR_RETURN(made->live_, Player::Create(*motion, options));
  }
  return made;
}

absl::StatusOr<std::shared_ptr<Performer>> Performer::CreateTroupe(const BundlePtr& shot, const Wardrobe& wardrobe) {
  std::shared_ptr<Performer> lead;
  for (const v1::Character& character : shot->composition->shot().characters()) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle part, CharacterOf(*shot, character.name()));
    const BundlePtr motion = Share(std::move(part));
    const auto dressed = wardrobe.find(character.linked().id());
    KEYREEL_ASSIGN_OR_RETURN(const auto performer,
                             CreateOne(motion, dressed == wardrobe.end() ? motion : dressed->second, {}));
    performer->placement_ = Attach({}, FromMessage(character.placement()));
    for (const v1::Prop& prop : character.props()) {
      const auto mesh = wardrobe.find(prop.mesh().id());
      if (mesh == wardrobe.end()) continue;
      KEYREEL_ASSIGN_OR_RETURN(const auto held, CreateOne(mesh->second, mesh->second, {}));
      performer->props_.push_back({prop, held});
    }
    lead ? lead->others_.push_back(performer) : void(lead = performer);
  }
  return lead;
}

Performer::Performer(Player player, const Bundle& motion, BundlePtr character)
    : player_(std::move(player)),
      character_(std::move(character)),
      joints_(IndexJoints(character_->skeleton)),
      limbs_(character_->skeleton),
      blueprint_(motion.composition && motion.composition->has_blueprint()) {
  if (player_.has_root_motion()) {
    root_ = player_.root_joint();
  } else if (motion.clip) {
    // A rig's controls travel too.
    Skeleton own = motion.skeleton;
    own.joints.resize(CountOwnJoints(own));
    const auto found = joints_.find(RootJoint(*motion.clip, own));
    if (found != joints_.end()) root_ = found->second;
  }
}

double Performer::length() const {
  if (blueprint_)
    return live_ ? kEndlessSeconds * std::max(1.0, std::ceil(live_->time() / kEndlessSeconds)) : kEndlessSeconds;
  return std::max(player_.length(), base_ ? base_->length() : 0);
}

void Performer::SetParameter(const std::string& name, double value) {
  player_.SetParameter(name, value).IgnoreError();
  if (live_) live_->SetParameter(name, value).IgnoreError();
}

void Performer::ContinueFrom(const Performer& earlier) {
  player_.ContinueFrom(earlier.player_);
  if (live_) live_->ContinueFrom(earlier.live_ ? *earlier.live_ : earlier.player_);
}

Figure Performer::At(double seconds, const PoseOffsets& pose) {
  Player& under = base_ ? *base_ : player_;
  const Frame& frame = under.Sample(seconds);
  LocalPose played = frame.pose;
  std::map<std::string, float> curves;
  AddCurves(under, frame, curves);
  if (base_) {
    player_.Seek(seconds);
    AddCurves(player_, player_.ApplyOver(1, played), curves);
  }
  Figure figure = Show(played, std::move(curves), under, pose);
  for (const auto& [prop, held] : props_) {
    const std::optional<WorldTransform> hold = FindHold(figure, prop.socket());
    if (!hold) continue;
    held->placement_ = Attach(*hold, FromMessage(prop.offset()));
    figure.company.push_back(held->At(0));
  }
  for (const auto& other : others_) {
    Figure character = other->At(seconds);
    std::vector<Figure> props = std::exchange(character.company, {});
    figure.company.push_back(std::move(character));
    std::ranges::move(props, std::back_inserter(figure.company));
  }
  return figure;
}

Figure Performer::Now(const PoseOffsets& pose) {
  const Frame& frame = live_->EvaluateAbsolute();
  std::map<std::string, float> curves;
  AddCurves(*live_, frame, curves);
  return Show(frame.pose, std::move(curves), *live_, pose);
}

Figure Performer::Show(const LocalPose& played, std::map<std::string, float> curves, Player& mover,
                       const PoseOffsets& pose) const {
  const Skeleton& skeleton = character_->skeleton;
  Figure figure{.character = character_,
                .played = played.ToTransforms(),
                .own_joints = CountOwnJoints(skeleton),
                .placement = placement_,
                .curves = std::move(curves)};
  figure.local = figure.played;
  for (const auto& [name, offset] : pose) {
    if (const auto joint = joints_.find(name); joint != joints_.end()) {
      figure.local[joint->second] = WithOffset(figure.played[joint->second], offset);
    }
  }
  if (mover.has_root_motion()) {
    const RootMotion motion = mover.RootMotionSinceStart();
    figure.placement = Attach(placement_, {motion.position, glm::quat(motion.rotation), motion.scale});
  }
  const auto place = [&](const std::vector<Transform>& local) {
    std::vector<WorldTransform> world(local.size());
    LocalToWorld(skeleton, local, absl::MakeSpan(world));
    for (WorldTransform& joint : world) Place(figure.placement, joint);
    return world;
  };
  figure.solved = figure.local;
  limbs_.Solve(figure.curves, absl::MakeSpan(figure.solved));
  figure.world = place(figure.solved);
  if (figure.own_joints == skeleton.joints.size()) return figure;
  figure.unsolved = place(figure.local);
  for (size_t control = figure.own_joints; control < figure.world.size(); ++control)
    figure.world[control] = figure.unsolved[control];
  return figure;
}

const std::vector<glm::dvec3>& Performer::RootPath() {
  if (!path_.empty() || live_ || blueprint_ || length() == 0) return path_;
  // It is worked out again after every edit, so a long take gets fewer points a second.
  const int spans = static_cast<int>(std::clamp(length() * 15, 30.0, 300.0));
  for (int at = 0; at <= spans; ++at) path_.push_back(At(length() * at / spans).world[root_].position);
  return path_;
}

}  // namespace keyreel::editor
