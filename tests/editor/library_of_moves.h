#pragma once

#include "client/editor/panels/composed/segment_view.h"
#include "core/edit/posing.h"
#include "keyreel/edit/control_rig.h"
#include "keyreel/edit/layers.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {

// The mannequin's walk, and clips that are made from it: hero/walk, wave and crouch, and the mesh-space additives
// hero/look-left, look-right and look-up.
class LibraryOfMoves : public EditorTest {
 protected:
  static constexpr double kWalkSeconds = 32 / 30.0;

  LibraryOfMoves() {
    const Bundle walk = Mannequin();
    const auto turn = [](float degrees, const glm::vec3& axis) {
      return Transform{.rotation = glm::angleAxis(glm::radians(degrees), axis)};
    };
    const auto posed = [](Bundle bundle, const PoseOffsets& pose) {
      bundle.clip = Must(BakeLayers(Must(KeyPose(*bundle.clip, bundle.skeleton, pose, "pose", 0)), bundle.skeleton));
      return bundle;
    };
    const auto store = [this](const Bundle& bundle, const std::string& name) {
      Must(server_.client().Upload(bundle, name, {.character = "mannequin"}));
    };
    store(walk, "hero/walk");
    store(posed(walk, {{"RightUpperArm", turn(-110, {0, 0, 1})}, {"RightLowerArm", turn(-50, {0, 0, 1})}}),
          "hero/wave");
    store(Must(FromRig(posed(Must(ToRig(walk, {.bake = true})),
                             {{"Hips", {.translation = {0, -0.22F, 0}}}, {"Spine", turn(25, {1, 0, 0})}}))),
          "hero/crouch");
    Bundle still{walk.skeleton, walk.mesh, Clip()};
    still.clip->settings.set_additive_anim_type(v1::ADDITIVE_TYPE_MESH_SPACE);
    store(posed(still, {{"Chest", turn(50, {0, 1, 0})}}), "hero/look-left");
    store(posed(still, {{"Chest", turn(-50, {0, 1, 0})}}), "hero/look-right");
    store(posed(still, {{"Chest", turn(-35, {1, 0, 0})}}), "hero/look-up");
  }

  void Create(const QString& type, const QString& part) {
    Menu({"File", "New Asset", type});
    Fill("Choose the", "Asset", part);
    Answer("Choose the", "Choose");
  }

  QPointF OnLane(int lane, double seconds) {
    return {Shown<SegmentView>().axis().X(seconds), Shown<SegmentView>().PlaceOfLane(lane).center().y()};
  }

  std::string IdOf(const std::string& name) { return Must(server_.client().Describe(name)).id(); }
};

}  // namespace keyreel::editor
