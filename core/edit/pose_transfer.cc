#include "core/edit/pose_transfer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/axes.h"
#include "core/playback/rotation.h"

namespace keyreel::humanoid {
namespace {

// The share of a clip in which both ankles are lower than when it stands, through noise and stray frames.
constexpr double kBelowStanding = 0.05;
// In legs. A clip that is always further than this above the floor is in the air.
constexpr double kAirborne = 0.25;
// In legs. As the feet rise this far above the hips, as in a handstand, they stop setting the body's height.
constexpr double kFeetUp = 0.25;
// Legs that differ from their rest length by more than this share all through a clip were resized by it.
constexpr double kResized = 0.1;
constexpr double kTPoseDegrees = 20;

glm::dquat AxesOf(const WorldTransform& joint) { return TurnOf(Axes(joint.unscaled_basis, joint.rotation)); }

double Quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  absl::c_sort(values);
  return values[static_cast<size_t>(share * static_cast<double>(values.size()))];
}

}  // namespace

PoseTransfer::PoseTransfer(const Skeleton& source, const Skeleton& target, const Links& links,
                           absl::Span<const std::vector<Transform>> samples)
    : source_(source),
      target_(target),
      links_(links),
      from_(source, links.source),
      to_(target, links.target),
      drives_(target.joints.size()),
      shares_(target.joints.size()) {
  for (const WorldTransform& joint : from_.rest) source_axes_.push_back(AxesOf(joint));
  for (int joint = 0; joint < static_cast<int>(target.joints.size()); ++joint) {
    parent_axes_.push_back(TurnOf(ParentAxes(target, to_.rest, joint)));
  }
  std::vector<Posed> posed;
  std::vector<WorldTransform> world;
  for (const std::vector<Transform>& pose : samples) posed.push_back(PoseSource(pose, world));
  if (from_.known && to_.known) Orient(posed);
  Measure(posed);
  for (const Link& link : links.pairs) drives_[link.target] = Follow(link.source, link.target);
  if (from_.known && to_.known) {
    AimLimbs();
    AimTrunk();
  }
  ShareBend(kSpine, links.target.spine);
  ShareBend(kNeck, links.target.neck);
  FindDetached();
}

PoseTransfer::Posed PoseTransfer::PoseSource(absl::Span<const Transform> pose,
                                             std::vector<WorldTransform>& world) const {
  world.resize(pose.size());
  LocalToWorld(source_, pose, absl::MakeSpan(world));
  Posed posed;
  for (size_t joint = 0; joint < world.size(); ++joint) {
    posed.places.push_back(world[joint].position);
    posed.turns.push_back(AxesOf(world[joint]) * glm::conjugate(source_axes_[joint]));
  }
  return posed;
}

// A rest pose that lies down is either stood up by its clips, or belongs to a file in which another axis is up.
void PoseTransfer::Orient(absl::Span<const Posed> samples) {
  const glm::dvec3 own_up = from_.trunk * kUp;
  glm::dvec3 up(0);
  for (const Posed& sample : samples) up += sample.turns[links_.source.joints[kHips]] * own_up;
  const bool lies = DegreesBetween(own_up, kUp) > 60 && glm::dot(up, own_up) > glm::dot(up, kUp);
  turn_ = to_.facing * glm::conjugate(lies ? from_.trunk : from_.facing);
}

void PoseTransfer::Measure(absl::Span<const Posed> samples) {
  walks_ = from_.leg > 0 && to_.leg > 0;
  if (!walks_) {
    double from = 0;
    double to = 0;
    const Link& first = links_.pairs.front();
    for (const Link& link : links_.pairs) {
      from += glm::distance(from_.rest[link.source].position, from_.rest[first.source].position);
      to += glm::distance(to_.rest[link.target].position, to_.rest[first.target].position);
    }
    if (std::isnormal(to / from)) scale_ = to / from;
    return;
  }
  const int hip = links_.source.At(kLeft, kUpperLeg);
  const int knee = links_.source.At(kLeft, kLowerLeg);
  std::vector<double> sizes;
  std::vector<double> heights;
  for (const Posed& sample : samples) {
    heights.push_back(std::min((turn_ * sample[from_.ankles[kLeft]]).y, (turn_ * sample[from_.ankles[kRight]]).y));
    if (knee == kNone) continue;
    sizes.push_back(glm::distance(sample.places[hip], sample.places[knee]) /
                    glm::distance(from_.rest[hip].position, from_.rest[knee].position));
  }
  double size = Quantile(sizes, 0.5);
  if (size == 0 || std::abs(size - 1) < kResized) size = 1;
  scale_ = to_.leg / (size * from_.leg);
  source_ankle_ = size * from_.ankle_height;
  if (from_.rests_on_floor) return;
  const double lowest = Quantile(heights, kBelowStanding);
  if (lowest < source_ankle_ + kAirborne * size * from_.leg) source_ankle_ = lowest;
}

PoseTransfer::Drive PoseTransfer::Follow(int source, int target) const {
  if (!from_.turns[source] || !to_.turns[target]) return {source, glm::conjugate(turn_)};
  return {source, *from_.turns[source] * glm::conjugate(*to_.turns[target])};
}

void PoseTransfer::AimLimbs() {
  for (const Side side : kSides) {
    for (const int upper : {kUpperArm, kUpperLeg}) {
      const int start = links_.source.At(side, upper);
      const int joint = links_.target.At(side, upper);
      if (start == kNone || joint == kNone || links_.target.At(side, upper + 1) != kNone) continue;
      const Point& end = (upper == kUpperArm ? from_.wrists : from_.ankles)[side];
      drives_[joint]->aim = {upper == kUpperArm ? from_.shoulders[side] : Point{start}, end,
                             *from_.turns[start] * Outward(side, upper)};
    }
  }
}

// A trunk of one piece twists with the source's chest, and leans as its whole spine does.
void PoseTransfer::AimTrunk() {
  const auto& from = links_.source.joints;
  const auto& to = links_.target.joints;
  const int end = from[from[kNeck] != kNone ? kNeck : kHead];
  const int start = from[to[kChest] != kNone ? kSpine : kHips];
  if (to[kSpine] != kNone || from[kChest] == kNone || start == kNone || end == kNone) return;
  const int joint = to[to[kChest] != kNone ? kChest : kHips];
  drives_[joint] = Follow(from[kChest], joint);
  drives_[joint]->aim = {{start}, {end}, from_.rest[end].position - from_.rest[start].position};
}

int PoseTransfer::DrivenFrom(int joint) const {
  while (joint != kNone && !drives_[joint]) joint = target_.joints[joint].parent;
  return joint;
}

void PoseTransfer::ShareBend(int part, std::vector<int> chain) {
  const int top = links_.target.joints[part + 1];
  int below = DrivenFrom(links_.target.JointAbove(part));
  if (top == kNone || below == kNone) return;
  chain.push_back(top);
  size_t first = 0;
  for (size_t at = 0; at < chain.size(); ++at) {
    if (!drives_[chain[at]]) continue;
    for (size_t between = first; between < at; ++between) {
      shares_[chain[between]] = {below, chain[at],
                                 static_cast<double>(between - first + 1) / static_cast<double>(at - first + 1)};
    }
    below = chain[at];
    first = at + 1;
  }
}

void PoseTransfer::FindDetached() {
  for (int part = kSpine; part < kParts; ++part) {
    const int joint = links_.target.joints[part];
    const int above = links_.target.JointAbove(part);
    if (joint == kNone || above == kNone || IsBelow(target_, joint, above)) continue;
    detached_.push_back(part);
    if (!drives_[joint] && !shares_[joint] && DrivenFrom(above) != kNone) drives_[joint] = drives_[DrivenFrom(above)];
  }
}

void PoseTransfer::TurnTarget(const Posed& source, Posed& target) const {
  target.turns.assign(drives_.size(), kNoTurn);
  for (size_t joint = 0; joint < drives_.size(); ++joint) {
    if (!drives_[joint]) continue;
    const Drive& drive = *drives_[joint];
    glm::dquat turn = source.turns[drive.source];
    if (drive.aim) turn = Swing(turn * drive.aim->along, source[drive.aim->end] - source[drive.aim->start]) * turn;
    target.turns[joint] = turn_ * turn * drive.match;
  }
  for (size_t joint = 0; joint < drives_.size(); ++joint) {
    const int parent = target_.joints[joint].parent;
    if (const std::optional<Share>& share = shares_[joint]) {
      target.turns[joint] = Slerp(target.turns[share->below], target.turns[share->above], share->fraction);
    } else if (!drives_[joint] && parent != Joint::kNoParent) {
      target.turns[joint] = target.turns[parent];
    }
  }
}

void PoseTransfer::PlaceTarget(std::vector<glm::dvec3>& moves, Posed& target) const {
  const auto held_by = [&](int holder, int joint) {
    const glm::dvec3 rest = to_.rest[joint].position;
    return holder == Joint::kNoParent ? rest : target[{holder, rest - to_.rest[holder].position}];
  };
  const auto place_from = [&](int first) {
    for (int joint = first; joint < static_cast<int>(moves.size()); ++joint) {
      target.places[joint] = held_by(target_.joints[joint].parent, joint) + moves[joint];
    }
  };
  target.places.resize(moves.size());
  place_from(0);
  for (const int part : detached_) {
    const int joint = links_.target.joints[part];
    moves[joint] += held_by(links_.target.JointAbove(part), joint) - target.places[joint];
    place_from(joint);
  }
}

glm::dvec3 PoseTransfer::HipsMove(const Posed& source, const Posed& target) const {
  // The legs swing from the hip sockets, wherever a rig puts the joint that it calls the hips.
  const auto middle = [&](const Body& body, const auto& place) {
    if (!walks_) return place(body.joints[kHips]);
    return (place(body.At(kLeft, kUpperLeg)) + place(body.At(kRight, kUpperLeg))) / 2.0;
  };
  const glm::dvec3 hips = turn_ * middle(links_.source, [&](int joint) { return source.places[joint]; });
  const glm::dvec3 origin = turn_ * middle(links_.source, [&](int joint) { return from_.rest[joint].position; });
  const glm::dvec3 now = middle(links_.target, [&](int joint) { return target.places[joint]; });
  const glm::dvec3 home = middle(links_.target, [&](int joint) { return to_.rest[joint].position; });
  glm::dvec3 move = home + scale_ * (hips - origin) - now;
  if (!walks_) return move;
  const double ankle = std::min((turn_ * source[from_.ankles[kLeft]]).y, (turn_ * source[from_.ankles[kRight]]).y);
  const double own_ankle = std::min(target[to_.ankles[kLeft]].y, target[to_.ankles[kRight]].y);
  const auto height = [&](double in_source) { return to_.ankle_height + scale_ * (in_source - source_ankle_); };
  const double feet_up = std::clamp(scale_ * (ankle - hips.y) / (kFeetUp * to_.leg), 0.0, 1.0);
  move.y = std::lerp(height(ankle) - own_ankle, height(hips.y) - now.y, feet_up);
  return move;
}

std::vector<Transform> PoseTransfer::Apply(absl::Span<const Transform> pose) const {
  std::vector<WorldTransform> world;
  const Posed source = PoseSource(pose, world);
  Posed target;
  TurnTarget(source, target);
  std::vector<glm::dvec3> moves(drives_.size(), glm::dvec3(0));
  for (const Link& link : links_.pairs) {
    if (link.part == kRoot) {
      moves[link.target] = scale_ * (turn_ * (source.places[link.source] - from_.rest[link.source].position));
    } else if (link.part == kNone) {
      const glm::dvec3 shift = pose[link.source].translation - source_.joints[link.source].rest.translation;
      moves[link.target] = scale_ * (turn_ * (ParentOf(source_, world, link.source).basis * shift));
    }
  }
  if (const int hips = links_.target.joints[kHips]; hips != kNone && links_.source.joints[kHips] != kNone) {
    PlaceTarget(moves, target);
    moves[hips] += HipsMove(source, target);
  }
  if (!detached_.empty()) PlaceTarget(moves, target);

  std::vector<Transform> locals;
  locals.reserve(moves.size());
  for (size_t joint = 0; joint < moves.size(); ++joint) {
    Transform& local = locals.emplace_back(target_.joints[joint].rest);
    const int parent = target_.joints[joint].parent;
    const glm::dquat back = parent == Joint::kNoParent ? kNoTurn : glm::conjugate(target.turns[parent]);
    if (drives_[joint] || shares_[joint]) {
      const glm::dquat& axes = parent_axes_[joint];
      local.rotation = glm::quat(glm::conjugate(axes) * back * target.turns[joint] * axes * Unit(local.rotation));
    }
    if (moves[joint] == glm::dvec3(0)) continue;
    const glm::dmat3 basis = parent == Joint::kNoParent ? glm::dmat3(1) : to_.rest[parent].basis;
    if (HasInverse(basis)) local.translation += glm::vec3(glm::inverse(basis) * (back * moves[joint]));
  }
  return locals;
}

bool PoseTransfer::IsTPose(absl::Span<const Transform> pose) const {
  if (!from_.known) return false;
  std::vector<WorldTransform> world;
  const Posed posed = PoseSource(pose, world);
  const glm::dquat trunk = posed.turns[links_.source.joints[kHips]] * from_.trunk;
  return absl::c_all_of(kSides, [&](Side side) {
    const auto straight = [&](int upper, const Point& end) {
      return end.joint != kNone && DegreesBetween(posed[end] - posed.places[links_.source.At(side, upper)],
                                                  trunk * Outward(side, upper)) < kTPoseDegrees;
    };
    return straight(kUpperArm, from_.wrists[side]) && straight(kUpperLeg, from_.ankles[side]);
  });
}

}  // namespace keyreel::humanoid
