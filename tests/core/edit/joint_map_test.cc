// Guessing which joints of two skeletons go together, and the file that holds that.
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <rapidcheck.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/formats/roblox/rig.h"
#include "keyreel/edit/retarget.h"
#include "tests/core/edit/figure.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

// `chains` are joints from parent to child, each line starting from an earlier joint. `*` and `#` stand for a side.
// A joint that is to have a part says so after `=`.
void ExpectParts(const std::array<std::string, 4>& sides, const std::vector<std::string>& chains) {
  for (const bool lower_case : {false, true}) {
    Skeleton skeleton;
    std::map<std::string, std::string> wanted;
    for (const int side : {0, 1}) {
      for (const std::string& chain : chains) {
        int parent = Joint::kNoParent;
        for (const absl::string_view entry : absl::StrSplit(chain, '>')) {
          const std::pair<std::string, std::string> halves = absl::StrSplit(entry, '=');
          std::string name = absl::StrReplaceAll(halves.first, {{"*", sides[side]}, {"#", sides[2 + side]}});
          if (lower_case) absl::AsciiStrToLower(&name);
          if (!IndexJoints(skeleton).contains(name)) skeleton.joints.push_back({name, parent});
          parent = IndexJoints(skeleton).at(name);
          const bool sided = halves.first.find_first_of("*#") != std::string::npos;
          if (!halves.second.empty()) wanted[name] = (!sided ? "" : side == 0 ? "left_" : "right_") + halves.second;
        }
      }
    }
    std::map<std::string, std::string> found;
    for (const JointPair& pair : GuessJointMap(skeleton, roblox::R15().skeleton)) {
      if (!pair.source.empty() && !pair.part.empty()) found[pair.source] = pair.part;
    }
    EXPECT_EQ(found, wanted);
  }
}

TEST(GuessJointMap, KnowsTheUsualNamings) {
  const std::array<std::string, 4> words = {"Left", "Right", "L", "R"};
  ExpectParts(words, {"Hips=hips>LowerBack=spine>Spine=spine>Spine1=chest>Neck=neck>Neck1=neck>Head=head>Head_End",
                      "Hips>#HipJoint>*UpLeg=upper_leg>*Leg=lower_leg>*Foot=foot>*ToeBase=toes",
                      "Spine1>*Shoulder=shoulder>*Arm=upper_arm>*ForeArm=lower_arm>*Hand=hand>#Thumb=thumb_1",
                      "*Hand>*FingerBase>*HandIndex1=index_1>*HandIndex1_End"});
  ExpectParts({"l", "r"}, {"root=root>pelvis=hips>spine_01=spine>spine_02=spine>spine_03=chest>neck_01=neck>head=head",
                           "root>ik_foot_root>ik_foot_*", "pelvis>thigh_*=upper_leg>thigh_twist_01_*",
                           "thigh_*>calf_*=lower_leg>foot_*=foot>ball_*=toes",
                           "spine_03>clavicle_*=shoulder>upperarm_*=upper_arm>lowerarm_*=lower_arm>hand_*=hand",
                           "hand_*>pinky_metacarpal_*>pinky_01_*=little_1>pinky_02_*=little_2>pinky_03_*=little_3"});
  ExpectParts(words, {"Hips=hips>Spine=spine>Chest=spine>UpperChest=chest>Neck=neck>Head=head>*Eye",
                      "Hips>*UpperLeg=upper_leg>*LowerLeg=lower_leg>*Foot=foot>*Toes=toes",
                      "UpperChest>*Shoulder=shoulder>*UpperArm=upper_arm>*LowerArm=lower_arm>*Hand=hand",
                      "*Hand>*ThumbMetacarpal=thumb_1>*ThumbProximal=thumb_2", "*Hand>*RingProximal=ring_1"});
  ExpectParts(words, {"Character1_Reference=root>Character1_Hips=hips>Character1_Spine=chest>Character1_Head=head",
                      "Character1_Hips>Character1_*UpLeg=upper_leg>Character1_*UpLegRoll>Character1_*Leg=lower_leg",
                      "Character1_Spine>Character1_*Arm=upper_arm>Character1_*ForeArm=lower_arm>Character1_*Hand=hand",
                      "Character1_*Hand>Character1_*InHandMiddle>Character1_*HandMiddle1=middle_1"});
  ExpectParts(words, {"Root=root>J_Bip_C_Hips=hips>J_Bip_C_Spine=spine>J_Bip_C_Chest=chest>J_Bip_C_Head=head",
                      "J_Bip_C_Hips>J_Bip_#_UpperLeg=upper_leg>J_Bip_#_LowerLeg=lower_leg>J_Bip_#_Foot=foot",
                      "J_Bip_C_Chest>J_Bip_#_UpperArm=upper_arm>J_Bip_#_LowerArm=lower_arm>J_Bip_#_Little1=little_1"});
  ExpectParts(words,
              {"root=root>DEF-spine=hips>DEF-spine.001=spine>DEF-spine.002=spine>DEF-spine.003=chest",
               "DEF-spine.003>DEF-spine.004=neck>DEF-spine.005=neck>DEF-spine.006=head", "root>torso>hips>head",
               "hips>ORG-spine>ORG-thigh.#", "ORG-spine>DEF-thigh.#=upper_leg>DEF-thigh.#.001>DEF-shin.#=lower_leg",
               "DEF-shin.#>DEF-foot.#=foot>DEF-toe.#=toes", "ORG-spine>ORG-shoulder.#>DEF-shoulder.#=shoulder",
               "ORG-shoulder.#>DEF-upper_arm.#=upper_arm>DEF-forearm.#=lower_arm>DEF-hand.#=hand",
               "DEF-hand.#>DEF-palm.01.#>DEF-f_index.01.#=index_1>DEF-f_index.02.#=index_2"});
  ExpectParts(words, {"Bip01>Bip01 Pelvis=hips>Bip01 Spine=spine>Bip01 Spine1=chest>Bip01 Neck=neck>Bip01 Head=head",
                      "Bip01 Spine>Bip01 # Thigh=upper_leg>Bip01 # Calf=lower_leg>Bip01 # Foot=foot>Bip01 # Toe0=toes",
                      "Bip01 Neck>Bip01 # Clavicle=shoulder>Bip01 # UpperArm=upper_arm>Bip01 # Forearm=lower_arm",
                      "Bip01 # Forearm>Bip01 # Hand=hand>Bip01 # Finger0=thumb_1>Bip01 # Finger01=thumb_2",
                      "Bip01 # Hand>Bip01 # Finger2=middle_1>Bip01 # Finger21=middle_2>Bip01 # Finger2Nub"});
  ExpectParts(words, {"Hips=hips>Chest=chest>Head=head", "Hips>#HipJoint>*Hip=upper_leg>*Knee=lower_leg>*Ankle=foot",
                      "Chest>*Collar=shoulder>*Shoulder=upper_arm>*Elbow=lower_arm>*Wrist=hand"});
  ExpectParts(words, {"HumanoidRootPart>Torso=hips>Head=head", "Torso>* Arm=upper_arm", "Torso>* Leg=upper_leg"});
}

TEST(GuessJointMap, PairsOtherJointsOfOneNameWhateverTheirNamespaces) {
  Skeleton source = Figure().skeleton;
  Skeleton target = roblox::R15().skeleton;
  source.joints.push_back({"mixamorig:Tail", 1});
  target.joints.push_back({"tail", 1});
  EXPECT_EQ(GuessJointMap(source, target).back(), (JointPair{"", "mixamorig:Tail", "tail"}));
}

TEST(JointMapFile, ReadsWhatSpreadsheetsSave) {
  const JointMap wanted = {{"Left Hand", "Épaule; \"a\", b", "=x"}, {"", "tail", ""}};
  for (const char* csv :
       {"\xEF\xBB\xBFpart,source,target\r\nLeft Hand,\"Épaule; \"\"a\"\", b\",'=x\r\n,,\r\n,tail,\r\n",
        "sep=;\n\"Target\"; Notes ;PART;Source;;\n=x;1,5;Left Hand; \"\xC9paule; \"\"a\"\", b\" ;;\n\n;;; tail",
        "part\tsource\ttarget\rLeft Hand\tÉpaule; \"a\", b\t'=x\r\ttail\r"}) {
    EXPECT_EQ(Must(ParseJointMap(csv)), wanted) << csv;
  }
}

TEST(JointMapFile, WritesNoFormulaAndReadsBackAnyName) {
  EXPECT_EQ(FormatJointMap({{"hips", "=1+1", "@a,b"}, {"", "-x", "腕"}}),
            "\xEF\xBB\xBFpart,source,target\nhips,'=1+1,\"'@a,b\"\n,'-x,腕\n");
  EXPECT_TRUE(rc::check([] {
    const auto name = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a=+'\" ,;\t\r\n")));
    const JointMap map = {{"head", *name, *name}, {"neck", *name, *name}};
    RC_ASSERT(Must(ParseJointMap(FormatJointMap(map))) == map);
  }));
}

TEST(JointMapFile, NamesTheLineOfAMistake) {
  EXPECT_ERROR(ParseJointMap("source,target\n\"a\nb\",c\n\"d,e\n"), kInvalidArgument,
               "line 4: a quotation mark is never");
  EXPECT_ERROR(ParseJointMap("source,target\na,b,c\n"), kInvalidArgument, "line 2: it has 3 cells");
  EXPECT_ERROR(ParseJointMap("part,source,target\n\nhed,a,b"), kInvalidArgument, "line 3: there is no body part");
  EXPECT_ERROR(ParseJointMap("Hips,LowerTorso\n"), kInvalidArgument, "Start with the row part,source,target");
  EXPECT_ERROR(ParseJointMap(" \n"), kInvalidArgument, "it is empty");
  EXPECT_ERROR(ParseJointMap("\xFF\xFEp"), kInvalidArgument, "Save it as CSV in UTF-8");
}

}  // namespace
}  // namespace keyreel
