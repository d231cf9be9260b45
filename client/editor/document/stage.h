#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>
#include <memory>
#include <optional>

#include "client/editor/document/asset_document.h"
#include "client/editor/document/look.h"
#include "client/editor/document/performer.h"
#include "keyreel/v1/diff.pb.h"

namespace keyreel::editor {

// An asset that is shown in place of part of the document, and is never stored with it.
struct StandIn {
  QString name;
  // Null for none.
  BundlePtr bundle;
};

struct StandIns {
  StandIn animation;
  StandIn mesh;
  StandIn pose_asset;
  StandIn base;
};

struct Comparison {
  QString first_name;
  QString second_name;
  BundlePtr first;
  BundlePtr second;
  // Only between versions.
  std::optional<v1::Difference> difference;
  bool overlaid = false;
};

// What is shown of a document, and at what time.
class Stage : public QObject {
  Q_OBJECT

 public:
  explicit Stage(const AssetDocument& document);

  // The document, or the first of a comparison. Null if nothing is open.
  Performer* performer() const { return performer_.get(); }
  // The second of a comparison, or null.
  Performer* rival() const { return rival_.get(); }
  // The performer now, with the document's pose. It needs a performer.
  Figure figure() const;

  double time() const { return time_; }
  double length() const;
  FrameRate frame_rate() const;
  // Frames are numbered as the animator's tool had them.
  int64_t FrameAt(double seconds) const;
  double TimeOfFrame(int64_t frame) const;
  double NearestFrameTime(double seconds) const { return TimeOfFrame(FrameAt(seconds)); }
  // Clamps it.
  void Seek(double seconds);
  void StepFrames(int frames);

  bool playing() const { return ticker_.isActive(); }
  void SetPlaying(bool playing);
  void set_loop(bool loop) { loop_ = loop; }
  // Multiplies the asset's own rate scale.
  void set_speed(double speed) { speed_ = speed; }

  // An axis, a pose's weight or a blueprint's parameter. It lasts through edits, and is never stored.
  void SetParameter(const std::string& name, double value);
  // Null unless a composed asset is shown by itself. Whoever moves it must then call FollowLive.
  Player* live() const { return performer_ && !comparison_ ? performer_->live() : nullptr; }
  void FollowLive();

  // The slot of a montage that is shown. Empty for its first.
  const std::string& slot() const { return slot_; }
  void ShowSlot(const std::string& name);

  const Wardrobe& wardrobe() const { return wardrobe_; }
  void Dress(const std::string& id, BundlePtr look);

  const Look& look() const { return look_; }
  void SetLook(const Look& look);

  const StandIns& stand_ins() const { return stand_ins_; }
  // An error, for joints that do not fit, changes nothing.
  absl::Status SetStandIns(const StandIns& stand_ins);

  // It lasts until the document's content changes.
  const std::optional<Comparison>& comparison() const { return comparison_; }
  absl::Status Compare(const std::optional<Comparison>& comparison);

 Q_SIGNALS:
  void TimeChanged();
  void PlayingChanged();
  void ParameterChanged();
  // The performers or the look did.
  void SceneChanged();
  void Failed(const QString& why);

 private:
  void FollowDocument();
  absl::Status Cast(const StandIns& stand_ins, const std::optional<Comparison>& comparison);
  std::string SelectedSlot() const;
  void Tick();

  const AssetDocument& document_;
  BundlePtr shown_;
  std::shared_ptr<Performer> performer_;
  std::shared_ptr<Performer> rival_;
  StandIns stand_ins_;
  std::optional<Comparison> comparison_;
  Wardrobe wardrobe_;
  std::string slot_;
  Look look_;
  double time_ = 0;
  double speed_ = 1;
  bool loop_ = true;
  QTimer ticker_;
  QElapsedTimer since_tick_;
};

}  // namespace keyreel::editor
