#include "core/formats/node_choice.h"

#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::Key;

// Two arms with the same joints, named as a reader names them, beside a marker. The mesh is the first arm's.
Document Stage() {
  const Transform up{.translation = {0, 1, 0}};
  Document document{.skeleton = {.joints = {{"Stage", Joint::kNoParent, {.translation = {0, 0, 5}}},
                                            {"Root", 0},
                                            {"Arm", 1, up},
                                            {"Hand", 2, up},
                                            {"Rig2", 0},
                                            {"Rig2/Root", 4},
                                            {"Rig2/Root/Arm", 5, up},
                                            {"Hand (2)", 6, up},
                                            {"Märker", 0}}},
                    .mesh = TriangleMesh()};
  Clip& clip = document.clips.emplace_back(Clip{.length = 1});
  for (const char* joint : {"Root", "Rig2/Root", "Märker"})
    clip.tracks[{joint, v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {0, 0, 0, 1, 0, 0});
  for (const char* curve : {"Smile", "Märker.seen", "Rig2.speed"})
    clip.curves[curve] = MakeTrack(kCurveWidth, {0}, {1});
  clip.curve_kinds = {{"Märker.seen", v1::CURVE_KIND_ATTRIBUTE}, {"Rig2.speed", v1::CURVE_KIND_ATTRIBUTE}};
  return document;
}

Document Chosen(const std::string& root, const std::vector<std::string>& globs = {}) {
  v1::ImportOptions options;
  options.set_root(root);
  options.mutable_exclude()->Add(globs.begin(), globs.end());
  Document document = Stage();
  Warnings warnings;
  Must(KeepChosenNodes(options, document, warnings));
  Must(Validate(Bundle{document.skeleton, document.mesh, document.clips.front()}));
  return document;
}

TEST(NodeChoice, FindsEachCharacterWithItsArmatureAndNoMarker) {
  EXPECT_THAT(Must(FindCharacters({}, Stage())),
              ElementsAre(Field(&FoundCharacter::root, "Root"), Field(&FoundCharacter::root, "Rig2")));
}

TEST(NodeChoice, KeepsTheBranchesOfOneSkinTogether) {
  Document document = Stage();
  v1::Mesh mesh = document.mesh->data();
  mesh.mutable_skins(0)->set_joints(1, "Rig2/Root");
  document.mesh = Must(Mesh::Create(mesh));
  EXPECT_THAT(Must(FindCharacters({}, document)), ElementsAre(Field(&FoundCharacter::root, "Stage")));
}

TEST(NodeChoice, GivesTheSecondCharacterItsOwnNamesAndNothingOfTheFirst) {
  const Document second = Chosen("Rig2");
  EXPECT_THAT(JointNames(second), ElementsAre("Rig2", "Root", "Arm", "Hand"));
  EXPECT_EQ(second.skeleton.joints[0].rest.translation, glm::vec3(0, 0, 5));
  EXPECT_EQ(second.mesh, nullptr);
  EXPECT_THAT(second.clips[0].curves, ElementsAre(Key("Rig2.speed")));
  EXPECT_NE(Chosen("Root").mesh, nullptr);
}

TEST(NodeChoice, ExcludesByWholeCharactersAndTakesWhatIsUnderANode) {
  EXPECT_THAT(JointNames(Chosen("", {"M?rker", "*ig?"})), ElementsAre("Stage", "Root", "Arm", "Hand"));
  EXPECT_EQ(JointNames(Chosen("", {"M??rker", "Roo", "oot"})).size(), 9);
  EXPECT_EQ(Chosen("", {"Body"}).mesh, nullptr);
  EXPECT_THAT(Chosen("", {"Arm"}).mesh->data().skins(0).joints(), ElementsAre("Root"));
}

}  // namespace
}  // namespace keyreel
