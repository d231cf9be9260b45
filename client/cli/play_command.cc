#include <algorithm>
#include <cmath>

#include "client/cli/json.h"
#include "client/cli/play_flags.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr double kMostSteps = 1e6;
// For what has no length to go by.
constexpr double kDefaultSeconds = 2;

// What a run did, for people or for programs.
class Log {
 public:
  // Notes where it starts.
  explicit Log(Player& player) {
    for (size_t machine = 0; machine < player.machine_names().size(); ++machine)
      NoteChange({player.machine_names()[machine], player.state(machine)}, 0);
    const MontageControl* montage = player.montage();
    if (montage != nullptr && !montage->section().empty()) NoteChange({.entered = montage->section()}, 0);
  }

  void NoteStep(const Player& player, const Step& step, double from, double to) {
    absl::Span<const Change> changes = step.changes;
    const auto note_changes_until = [&](double fraction) {
      for (; !changes.empty() && changes.front().fraction <= fraction; changes.remove_prefix(1))
        NoteChange(changes.front(), std::lerp(from, to, changes.front().fraction));
    };
    for (const FiredEvent& fired : step.events) {
      note_changes_until(fired.fraction);
      const char* kind = fired.kind == FiredEvent::kBegin ? "begin"
                         : fired.kind == FiredEvent::kEnd ? "end"
                         : fired.event->sync_marker       ? "sync_marker"
                         : fired.event->names_keyframe    ? "keyframe"
                                                          : "notify";
      const double time = std::lerp(from, to, fired.fraction);
      events_.push_back({{"time", time},
                         {"kind", kind},
                         {"name", fired.event->name},
                         {"value", fired.event->value},
                         {"weight", fired.weight}});
      table_.Add({FormatSeconds(time), kind, fired.event->name, fired.event->value});
    }
    note_changes_until(1);
    lost_ |= step.events_lost || static_cast<double>(events_.size() + changes_.size()) > kMostSteps;
    loops_ += step.loops;
    travelled_ = Then(travelled_, step.root_motion);
    steps_.push_back({{"time", to}, {"asset_time", player.time()}, {"root_motion", ToJson(step.root_motion)}});
    seconds_ = std::lerp(from, to, step.finished_at);
  }

  bool lost() const { return lost_; }

  void Print(Console& console, const Player& player) const {
    if (console.json()) {
      return PrintJson(console, {{"duration", seconds_},
                                 {"finished", player.finished()},
                                 {"loops", loops_},
                                 {"events", events_},
                                 {"changes", changes_},
                                 {"root_motion", ToJson(travelled_)},
                                 {"steps", steps_}});
    }
    console.PrintRaw(events_.empty() && changes_.empty() ? "No events.\n" : table_.Render());
    console.PrintLine(absl::StrCat(player.finished() ? "Finished after " : "Played for ", FormatSeconds(seconds_),
                                   loops_ > 0 ? absl::StrCat(", with ", Counted(loops_, "loop")) : "", "."));
    if (player.has_root_motion()) console.PrintLine("Root motion: " + FormatMotion(travelled_));
  }

 private:
  void NoteChange(const Change& change, double time) {
    const char* kind = change.machine.empty() ? "section" : "state";
    const std::string name(change.entered);
    const std::string machine(change.machine);
    changes_.push_back({{"time", time}, {"kind", kind}, {"name", name}, {"machine", machine}});
    table_.Add({FormatSeconds(time), kind, name, machine});
  }

  Json events_ = Json::array();
  Json changes_ = Json::array();
  Json steps_ = Json::array();
  Table table_{{"TIME", "KIND", "NAME", "VALUE"}};
  RootMotion travelled_;
  uint64_t loops_ = 0;
  double seconds_ = 0;
  bool lost_ = false;
};

class PlayCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("play", "Step through an asset, and print its events and root motion",
                {"keyreel play hero/walk --duration 5 --loop", "keyreel play hero/attack --speed -1 --json",
                 "keyreel play hero/graph --duration 3 --param state=1@0.5"});
    DefineNumber(flags, "--duration", "SECONDS", "How long to play, unless it ends first (default once through)", 0,
                 seconds_);
    DefineNumber(flags, "--step", "SECONDS", "The length of a step (default 1/60)", 1e-6, step_);
    DefineNumber(flags, "--speed", "NUMBER", "Multiplies its rate scale; a negative one plays backwards", -kMaxRate,
                 speed_);
    DefineNumber(flags, "--from", "SECONDS", "Where to start, in its own time", 0, from_);
    flags.Text("--section", "NAME", section_, "The section of a montage to start at");
    for (const bool loop : {true, false}) {
      flags.Callback("Options", loop ? "--loop" : "--no-loop", "", "Whatever its own setting says",
                     [this, loop](const std::string& /*text*/) {
                       loop_ = loop;
                       return absl::OkStatus();
                     });
    }
    playing_.Define(flags, "Set a parameter; with @SECONDS after it, at that time");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(changes_, ParseParameters(playing_.parameters, true));
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<Skeleton> character, playing_.LoadCharacter(console));
    KEYREEL_ASSIGN_OR_RETURN(Player player, playing_.Load(console, character ? &*character : nullptr));
    if (const absl::Status ready = Start(player); !ready.ok()) return UsageError(ready.message());
    const double rate = std::abs(player.speed() * player.settings().rate_scale());
    const double seconds = seconds_.value_or(player.endless() || rate == 0 ? kDefaultSeconds : player.length() / rate);
    const double step = step_.value_or(1.0 / 60);
    if (seconds / step > kMostSteps) {
      return UsageError(
          absl::StrCat("that is over ", kMostSteps, " steps. Give a longer --step, or a shorter --duration."));
    }
    Log log(player);
    double time = 0;
    for (int done = 0; done == 0 || (time < seconds && !player.finished());) {
      const double whole = std::min((done + 1) * step, seconds);
      const double until = next_ < changes_.size() ? std::min(whole, changes_[next_].seconds) : whole;
      log.NoteStep(player, player.Advance(until - time), time, until);
      if (log.lost())
        return Invalid(playing_.source, " fires too many events to list. Give a shorter --step or --duration.");
      done += until == whole ? 1 : 0;
      KEYREEL_RETURN_IF_ERROR(ChangeParameters(time = until, player));
    }
    log.Print(console, player);
    return absl::OkStatus();
  }

 private:
  absl::Status ChangeParameters(double time, Player& player) {
    for (; next_ < changes_.size() && changes_[next_].seconds <= time; ++next_) {
      KEYREEL_RETURN_IF_ERROR(player.SetParameter(changes_[next_].name, changes_[next_].value));
    }
    return absl::OkStatus();
  }

  absl::Status Start(Player& player) {
    const std::vector<std::string>& known = player.parameter_names();
    for (const ParameterChange& change : changes_) {
      if (std::find(known.begin(), known.end(), change.name) == known.end())
        return About("--param", player.SetParameter(change.name, 0));
    }
    KEYREEL_RETURN_IF_ERROR(ChangeParameters(0, player));
    if (loop_ && player.endless()) return Invalid("--loop: ", playing_.source, " has no end. Leave it out.");
    if (loop_) player.set_loop(*loop_);
    player.set_speed(speed_.value_or(1));
    player.Restart();
    if (from_ && !section_.empty()) return Invalid("--from and --section both say where to start. Give one.");
    if (from_) player.Seek(*from_);
    if (section_.empty()) return absl::OkStatus();
    if (player.montage() == nullptr) return Invalid("--section: only a montage has sections. Leave it out.");
    return About("--section", player.montage()->JumpToSection(section_));
  }

  PlayFlags playing_;
  std::optional<double> seconds_;
  std::optional<double> step_;
  std::optional<double> speed_;
  std::optional<double> from_;
  std::optional<bool> loop_;
  std::string section_;
  std::vector<ParameterChange> changes_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewPlayCommand() { return std::make_unique<PlayCommand>(); }

}  // namespace keyreel
