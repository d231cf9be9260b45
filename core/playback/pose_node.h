// A pose asset: named poses, mixed by weight.
#pragma once

#include <vector>

#include "core/playback/node.h"
#include "core/playback/stage.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel::playback {

class PoseNode final : public Node {
 public:
  // `poses` are frames of the stage, one for each of the asset's, as its clips give them. They are changed and kept.
  PoseNode(const v1::ClipSettings& settings, const v1::PoseAsset& asset, std::vector<Frame*> poses, Stage& stage);

  v1::AdditiveType additive() const override {
    return additive_ ? v1::ADDITIVE_TYPE_LOCAL_SPACE : v1::ADDITIVE_TYPE_NONE;
  }
  bool endless() const override { return true; }
  double time() const override { return time_; }
  void Restart() override { time_ = 0; }
  void Seek(double seconds) override { time_ = std::max(seconds, 0.0); }
  Stride Advance(double seconds, const Cue& cue) override;
  void Evaluate(Form form, Frame& frame) override;

  // Mixes the poses into `frame`, which stands in for the base pose.
  void PutOver(Frame& frame);

 private:
  Stage& stage_;
  bool additive_;
  // Differences from the base, if it is additive.
  std::vector<Frame*> poses_;
  Frame& base_;
  Frame& under_;
  double time_ = 0;
};

}  // namespace keyreel::playback
