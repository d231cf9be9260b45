// Deciding, thing by thing, which side of a merge is taken.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/edit/motion_gap.h"
#include "keyreel/edit/merge.h"

namespace keyreel {

enum class Side : uint8_t { kBase, kOurs, kTheirs };

// One thing as each side has it.
template <typename T>
struct Sides {
  T base;
  T ours;
  T theirs;

  const T& operator[](Side side) const { return side == Side::kOurs ? ours : side == Side::kTheirs ? theirs : base; }

  template <typename Function>
  auto Map(const Function& function) const -> Sides<decltype(function(base))> {
    return {function(base), function(ours), function(theirs)};
  }
};

// What a conflict would be about.
struct Subject {
  v1::ConflictKind kind = v1::CONFLICT_KIND_UNSPECIFIED;
  std::string name;
  std::string layer;
};

// Applies the choices, and collects the conflicts that they leave. After a conflict it answers with some side, so that
// the merge can go on and find the rest.
class Referee {
 public:
  static absl::StatusOr<Referee> Create(const Sides<double>& lengths, const MergeChoices& choices);

  // Whether the sides have different lengths, so that a time means one thing in one and another in the other.
  bool retimed() const { return retimed_; }
  // The side whose length the result has.
  Side timeline() const { return timeline_; }

  // The winner of a subject that both changed `when`.
  Side Settle(const Subject& subject, const Stretches& when = {});

  // The side to take a single value from. `same` compares two sides.
  template <typename Same>
  Side Pick(const Subject& subject, const Same& same, const Stretches& when = {}) {
    if (same(Side::kBase, Side::kOurs)) return Side::kTheirs;
    if (same(Side::kBase, Side::kTheirs) || same(Side::kOurs, Side::kTheirs)) return Side::kOurs;
    return Settle(subject, when);
  }

  // For a retimed merge: the side to take a subject from, whole. `edits` gives where a side changed it.
  Side PickRetimed(const Subject& subject, bool sides_agree, absl::FunctionRef<Stretches(Side)> edits);

  // If a retime met an edit and the choices prefer the old length, goes back to that and gives true. The merge must
  // then be made again.
  bool UndoRetime();

  // Refuses a mistyped choice, which would let the wrong side win. A joint's name is always in order.
  absl::Status CheckChoices(const Skeleton& skeleton) const;

  std::vector<v1::Conflict> TakeConflicts() { return std::move(conflicts_); }

 private:
  Referee() = default;

  std::optional<Side> Chosen(const Subject& subject);
  v1::Conflict& Record(const Subject& subject, const Stretches& when);

  std::map<std::string, Side> choices_;
  // Every name that would have settled something.
  std::set<std::string> wanted_;
  double length_ = 0;
  bool retimed_ = false;
  // The side that kept the base's length, if the other did not.
  std::optional<Side> editor_;
  bool contested_ = false;
  Side timeline_ = Side::kOurs;
  std::vector<v1::Conflict> conflicts_;
};

}  // namespace keyreel
