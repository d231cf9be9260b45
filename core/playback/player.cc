#include "keyreel/playback/player.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/model/messages.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/cast.h"
#include "core/playback/graph_node.h"
#include "core/playback/numbers.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"
#include "keyreel/model/settings.h"
#include "keyreel/playback/blend.h"

namespace keyreel {
namespace {

using playback::Form;
using playback::Sane;

// As far from 0 as a blend space's axis may reach.
constexpr double kMaxParameter = 1e9;

absl::StatusOr<Bundle> Playable(const Bundle& bundle, const std::string& slot = "") {
  KEYREEL_RETURN_IF_ERROR(CheckComplete(bundle));
  if (bundle.composition && bundle.composition->has_shot()) return CharacterOf(bundle, slot);
  return FlattenChildMontage(bundle);
}

}  // namespace

struct Player::Parts {
  Parts(const Skeleton& skeleton, size_t max_events) : stage(skeleton), frame(stage.NewFrame()), log(max_events) {}

  const Step& Finish(const playback::Stride& stride) {
    return step = {log.events(), log.changes(), log.lost(), stride.root_motion, stride.loops, stride.finished_at};
  }

  const Frame& Evaluate(Form form) {
    node->Evaluate(form, frame);
    if (!preview || (form == Form::kDifference && node->additive() != v1::ADDITIVE_TYPE_NONE)) return frame;
    for (const auto& [pose, curve] : preview_curves) preview->SetInput(pose, frame.curves[curve]);
    preview->PutOver(frame);
    return frame;
  }

  void BindPreview() {
    const std::vector<std::string>& poses = preview->input_names();
    const std::set<std::string> curves(stage.curve_names().begin(), stage.curve_names().end());
    for (size_t pose = 0; pose < poses.size(); ++pose) {
      if (curves.contains(poses[pose])) preview_curves.emplace_back(pose, stage.CurveIndex(poses[pose]));
    }
  }

  playback::Stage stage;
  Frame& frame;
  playback::EventLog log;
  Step step;
  v1::ClipSettings settings;
  std::vector<Event> events;
  std::unique_ptr<playback::Node> node;
  // The node, if it is of that kind.
  playback::GraphNode* graph = nullptr;
  playback::MontageNode* montage = nullptr;
  std::unique_ptr<playback::PoseNode> preview;
  // Each pose that a curve drives, and that curve.
  std::vector<std::pair<size_t, size_t>> preview_curves;
  std::vector<std::string> no_names;
};

Player::Player(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Player::Player(Player&& other) noexcept = default;
Player& Player::operator=(Player&& other) noexcept = default;
Player::~Player() = default;

absl::StatusOr<Player> Player::Create(const Bundle& bundle) { return Create(bundle, Options()); }

absl::StatusOr<Player> Player::Create(const Bundle& bundle, const Options& options) {
  KEYREEL_ASSIGN_OR_RETURN(const Bundle playable, Playable(bundle, options.slot));
  auto parts =
      std::make_unique<Parts>(options.skeleton != nullptr ? *options.skeleton : playable.skeleton, options.max_events);
  parts->settings = SettingsOf(playable);
  if (playable.clip) parts->events = playable.clip->events;
  if (playable.composition) parts->events = FromMessages(playable.composition->events());
  playback::Cast cast(playable, parts->stage);
  KEYREEL_ASSIGN_OR_RETURN(parts->node, cast.NewNode(options.slot));
  parts->graph = dynamic_cast<playback::GraphNode*>(parts->node.get());
  parts->montage = dynamic_cast<playback::MontageNode*>(parts->node.get());
  if (parts->graph != nullptr || parts->montage != nullptr) parts->log.KeepChanges();
  if (options.preview) {
    KEYREEL_ASSIGN_OR_RETURN(parts->preview, cast.NewPreview());
  }
  if (parts->preview) parts->BindPreview();
  parts->stage.FitFrames();
  parts->node->Restart();
  return Player(std::move(parts));
}

const Skeleton& Player::skeleton() const { return parts_->stage.skeleton(); }
const v1::ClipSettings& Player::settings() const { return parts_->settings; }
const std::vector<std::string>& Player::curve_names() const { return parts_->stage.curve_names(); }
absl::Span<const Event> Player::events() const { return parts_->events; }
v1::AdditiveType Player::additive() const { return parts_->node->additive(); }
int Player::root_joint() const { return parts_->stage.root_joint(); }

const std::vector<std::string>& Player::parameter_names() const { return parts_->node->input_names(); }
double Player::parameter(size_t index) const { return parts_->node->input(index); }
void Player::SetParameter(size_t index, double value) { parts_->node->SetInput(index, Sane(value, kMaxParameter)); }

absl::Status Player::SetParameter(absl::string_view name, double value) {
  const std::vector<std::string>& names = parameter_names();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    return absl::NotFoundError(absl::StrCat("there is no parameter named ", Quoted(name), ". It has ",
                                            names.empty() ? "none" : ListNames({names.begin(), names.end()}), "."));
  }
  SetParameter(found - names.begin(), value);
  return absl::OkStatus();
}

double Player::length() const { return parts_->node->length(); }
bool Player::endless() const { return parts_->node->endless(); }
double Player::time() const { return parts_->node->time(); }
bool Player::finished() const { return parts_->node->finished(); }
bool Player::loop() const { return parts_->node->loop(); }
void Player::set_loop(bool loop) { parts_->node->set_loop(loop); }
double Player::speed() const { return parts_->node->speed(); }
void Player::set_speed(double speed) { parts_->node->set_speed(Sane(speed, kMaxRate)); }
void Player::Restart() { parts_->node->Restart(); }
void Player::Seek(double seconds) { parts_->node->Seek(Sane(seconds, kMaxSeconds)); }

void Player::ContinueFrom(const Player& earlier) {
  const std::vector<std::string>& names = earlier.parameter_names();
  for (size_t index = 0; index < parameter_names().size(); ++index) {
    const auto found = std::find(names.begin(), names.end(), parameter_names()[index]);
    if (found != names.end()) SetParameter(index, earlier.parameter(found - names.begin()));
  }
  set_speed(earlier.speed());
  parts_->node->ContinueFrom(*earlier.parts_->node);
}

const Step& Player::Advance(double seconds, float weight) {
  playback::Node& node = *parts_->node;
  seconds = Sane(seconds, kMaxSeconds);
  const double speed = node.speed();
  if (seconds < 0) node.set_speed(-speed);
  parts_->log.Clear();
  const playback::Stride stride =
      node.Advance(std::abs(seconds), {.log = &parts_->log, .weight = static_cast<float>(std::abs(Sane(weight, 1)))});
  node.set_speed(speed);
  return parts_->Finish(stride);
}

const Step& Player::Interrupt() {
  parts_->log.Clear();
  parts_->node->Leave({.log = &parts_->log});
  return parts_->Finish({});
}

const Frame& Player::Evaluate() { return parts_->Evaluate(Form::kDifference); }
const Frame& Player::EvaluateAbsolute() { return parts_->Evaluate(Form::kAbsolute); }

const Frame& Player::Sample(double seconds) {
  Seek(seconds);
  return EvaluateAbsolute();
}

const Frame& Player::ApplyOver(float weight, LocalPose& pose) {
  const Frame& frame = Evaluate();
  weight = static_cast<float>(Sane(weight, kMaxRate));
  if (additive() == v1::ADDITIVE_TYPE_MESH_SPACE) {
    ApplyMeshSpaceAdditive(skeleton(), frame.pose, weight, pose);
  } else if (additive() == v1::ADDITIVE_TYPE_LOCAL_SPACE) {
    ApplyAdditive(frame.pose, weight, pose);
  } else {
    BlendPose(frame.pose, std::clamp(weight, 0.0F, 1.0F), pose, frame.joint_weights);
  }
  return frame;
}

RootMotion Player::RootMotionSinceStart() { return parts_->node->MotionSinceStart(); }

MontageControl* Player::montage() { return parts_->montage; }

absl::StatusOr<MontageControl*> Player::AddMontage(const Bundle& montage) {
  if (parts_->graph == nullptr) {
    return absl::FailedPreconditionError("only a blueprint has slots for montages. Play the montage as a track.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const Bundle playable, Playable(montage));
  if (!playable.composition || !playable.composition->has_montage()) {
    return absl::FailedPreconditionError("only a montage plays in a slot. Create one from it.");
  }
  absl::StatusOr<std::unique_ptr<playback::MontageNode>> node = playback::Cast(playable, parts_->stage).NewMontage("");
  parts_->stage.FitFrames();
  if (!node.ok()) return node.status();
  return parts_->graph->AddMontage(*std::move(node));
}

const std::vector<std::string>& Player::machine_names() const {
  return parts_->graph != nullptr ? parts_->graph->machine_names() : parts_->no_names;
}

absl::string_view Player::state(size_t machine) const { return parts_->graph->state(machine); }

double Player::state_weight(size_t machine, size_t state) const { return parts_->graph->state_weight(machine, state); }

double Player::node_weight(absl::string_view node) const {
  return parts_->graph != nullptr ? parts_->graph->node_weight(node) : 0;
}

}  // namespace keyreel
