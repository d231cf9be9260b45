#include "core/edit/referee.h"

#include <algorithm>

#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/diff.h"

namespace keyreel {
namespace {

Subject Length() { return {v1::CONFLICT_KIND_PROPERTY, "length"}; }

}  // namespace

absl::StatusOr<Referee> Referee::Create(const Sides<double>& lengths, const MergeChoices& choices) {
  Referee referee;
  for (const std::string& name : choices.ours) referee.choices_[name] = Side::kOurs;
  for (const std::string& name : choices.theirs) {
    if (referee.choices_.emplace(name, Side::kTheirs).first->second == Side::kTheirs) continue;
    return Invalid(Quoted(name), " is given as both ours and theirs. Choose one side for it.");
  }
  referee.length_ = std::max({lengths.base, lengths.ours, lengths.theirs});
  referee.retimed_ = !SameTime(lengths.ours, lengths.theirs);
  if (!referee.retimed_) {
    const bool ours = lengths.theirs == lengths.base || (lengths.ours != lengths.base && lengths.ours > lengths.theirs);
    referee.timeline_ = ours ? Side::kOurs : Side::kTheirs;
  } else if (SameTime(lengths.base, lengths.ours)) {
    referee.editor_ = Side::kOurs;
    referee.timeline_ = Side::kTheirs;
  } else if (SameTime(lengths.base, lengths.theirs)) {
    referee.editor_ = Side::kTheirs;
  } else {
    referee.timeline_ = referee.Settle(Length());
  }
  return referee;
}

std::optional<Side> Referee::Chosen(const Subject& subject) {
  const std::string kind = EnumWord(subject.kind) + "s";
  wanted_.insert({subject.name, kind});
  for (const std::string& name : {subject.name, kind, std::string("all")}) {
    if (const auto choice = choices_.find(name); choice != choices_.end()) return choice->second;
  }
  return std::nullopt;
}

v1::Conflict& Referee::Record(const Subject& subject, const Stretches& when) {
  const bool again = !conflicts_.empty() && conflicts_.back().kind() == subject.kind &&
                     conflicts_.back().name() == subject.name && conflicts_.back().layer() == subject.layer;
  v1::Conflict& conflict = again ? conflicts_.back() : conflicts_.emplace_back();
  conflict.set_kind(subject.kind);
  conflict.set_name(subject.name);
  conflict.set_layer(subject.layer);
  AddRanges(when, length_, *conflict.mutable_ranges());
  return conflict;
}

Side Referee::Settle(const Subject& subject, const Stretches& when) {
  if (const std::optional<Side> side = Chosen(subject)) return *side;
  Record(subject, when);
  return Side::kOurs;
}

Side Referee::PickRetimed(const Subject& subject, bool sides_agree, absl::FunctionRef<Stretches(Side)> edits) {
  if (sides_agree) return timeline_;
  if (!editor_) return Chosen(subject).value_or(timeline_);
  const Stretches edited = edits(*editor_);
  if (edited.empty()) return timeline_;
  contested_ = true;
  if (const std::optional<Side> side = Chosen(subject)) return *side;
  if (const std::optional<Side> side = Chosen(Length())) return *side;
  Record(subject, edited).set_retimed(true);
  return timeline_;
}

bool Referee::UndoRetime() {
  if (!contested_ || timeline_ == editor_ || Chosen(Length()) != editor_) return false;
  timeline_ = *editor_;
  conflicts_.clear();
  return true;
}

absl::Status Referee::CheckChoices(const Skeleton& skeleton) const {
  if (wanted_.empty()) return absl::OkStatus();
  std::vector<std::string> known(wanted_.begin(), wanted_.end());
  known.insert(known.end(), {"all", "joints", "curves", "events", "settings", Length().name});
  for (const Joint& joint : skeleton.joints) known.push_back(joint.name);
  const std::set<absl::string_view> index(known.begin(), known.end());
  for (const auto& [name, side] : choices_) {
    if (index.contains(name)) continue;
    return Invalid(Quoted(name), " is given as ", side == Side::kOurs ? "ours" : "theirs",
                   ", and is neither a joint nor in conflict. The nearest is ", Quoted(Nearest(name, known)), ".");
  }
  return absl::OkStatus();
}

std::string ListConflicts(const std::vector<v1::Conflict>& conflicts) {
  // gRPC refuses a status that is much longer.
  constexpr size_t kMaxBytes = 2000;
  std::string list;
  size_t left = conflicts.size();
  for (const v1::Conflict& conflict : conflicts) {
    if (list.size() > kMaxBytes) return absl::StrCat(list, "; and ", left, " more");
    absl::StrAppend(&list, list.empty() ? "" : "; ", EnumWord(conflict.kind()), " ", Quoted(conflict.name()));
    if (!conflict.layer().empty()) absl::StrAppend(&list, " in key layer ", Quoted(conflict.layer()));
    if (!conflict.ranges().empty()) absl::StrAppend(&list, " at ", FormatRanges(conflict.ranges()));
    --left;
  }
  return list;
}

}  // namespace keyreel
