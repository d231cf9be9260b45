#include "client/editor/panels/timeline/key_view.h"

#include <QCoreApplication>
#include <QWheelEvent>
#include <cmath>

namespace keyreel::editor {
namespace {

constexpr double kReachPixels = 6;

bool Adds(Qt::KeyboardModifiers modifiers) { return modifiers.testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier); }

}  // namespace

void ForEachCluster(const Track& track, KeyRun run, const TimeAxis& axis, double pixels,
                    absl::FunctionRef<void(KeyRun)> visit) {
  const KeyTimes& times = track.times();
  const size_t end = std::min(run.end, times.CountUpTo(axis.Seconds(axis.width + kReachPixels)));
  for (size_t first = std::max(run.first, times.CountUpTo(axis.Seconds(-kReachPixels))); first < end;) {
    const size_t next = std::clamp(times.CountUpTo(times[first] + pixels / axis.PixelsPerSecond()), first + 1, end);
    visit({std::exchange(first, next), next});
  }
}

std::optional<size_t> KeyNear(const Track& track, const TimeAxis& axis, double x) {
  const auto distance = [&](size_t key) { return std::abs(axis.X(track.times()[key]) - x); };
  size_t key = std::min(track.times().CountUpTo(axis.Seconds(x)), track.size() - 1);
  if (key > 0 && distance(key - 1) < distance(key)) --key;
  return distance(key) <= kReachPixels ? std::optional(key) : std::nullopt;
}

double KeyView::DraggedTime(const Clip& clip, const KeySet& keys, QPointF from, QPointF to) const {
  double seconds = clip.frame_rate.Seconds(
      std::llround((to.x() - from.x()) / axis().PixelsPerSecond() * clip.frame_rate.PerSecond()));
  for (const auto& [id, runs] : keys) {
    seconds = std::max(seconds, -std::max(0.0, FindTrack(clip, id)->times()[runs.front().first]));
  }
  return seconds;
}

void KeyView::SelectForDrag(const KeySet& grabbed, Qt::KeyboardModifiers modifiers) {
  const Selection& now = workspace().document.selection();
  const TrackId& first = grabbed.begin()->first;
  const bool held =
      std::ranges::all_of(grabbed, [&](const auto& it) { return HasKey(now.keys, it.first, it.second[0].first); });
  if (held) return;
  KeySet keys = Adds(modifiers) ? now.keys : KeySet();
  for (const auto& [id, runs] : grabbed) AddKeys(id, runs.front(), keys);
  workspace().document.Select({.joint = first.is_curve() ? now.joint : first.target.joint, .keys = std::move(keys)});
}

void KeyView::Scroll(QWheelEvent& event) { QCoreApplication::sendEvent(tracks_.viewport(), &event); }

TimeView::Drag KeyView::GrabBackground(QPointF at, Qt::KeyboardModifiers modifiers) {
  AssetDocument& document = workspace().document;
  document.Select(
      {.joint = document.selection().joint, .keys = Adds(modifiers) ? document.selection().keys : KeySet()});
  return [this, &document, kept = document.selection(), at](QPointF to, auto /*modifiers*/) {
    Selection boxed = kept;
    AddKeysIn(QRectF(at, to).normalized(), boxed.keys);
    document.Select(std::move(boxed));
    return absl::OkStatus();
  };
}

}  // namespace keyreel::editor
