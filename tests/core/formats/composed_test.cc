// Making composed assets, baking them, and setting their properties as text and JSON.
#include "core/formats/json/composition_json.h"
#include "core/formats/json/properties.h"
#include "core/model/reference_walk.h"
#include "keyreel/edit/bake.h"
#include "keyreel/edit/compose.h"
#include "keyreel/model/references.h"
#include "tests/core/playback/playing.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

absl::StatusOr<Bundle> Create(v1::AssetType type, const std::vector<Bundle>& parts) {
  Dependencies dependencies;
  std::vector<v1::Reference> references;
  for (const Bundle& part : parts) {
    const size_t number = references.size() + 1;
    references.push_back(
        AddDependency(part, dependencies, absl::StrCat("keyreel://", number, "@1"), absl::StrCat("t/part", number)));
  }
  return Compose(type, references, dependencies);
}

std::vector<Bundle> Stills() { return {Ramp(0, 0), Ramp(10, 10), Ramp(100, 100), Ramp(1000, 1000)}; }

TEST(Compose, LinksAMontagesSectionsInOrderAndGivesAChildItsClips) {
  const Bundle montage = Must(Create(v1::ASSET_TYPE_MONTAGE, Stills()));
  Player player = Playing(montage);
  player.Advance(2.5);
  EXPECT_EQ(player.montage()->section(), "part3");
  Player child = Playing(Must(Create(v1::ASSET_TYPE_CHILD_MONTAGE, {montage, Ramp(7, 7, 3)})));
  EXPECT_EQ(Reach(child.Sample(0.5)), 7);
  EXPECT_EQ(Reach(child.Sample(1.5)), 10);
  const Bundle single = Must(Create(v1::ASSET_TYPE_MONTAGE, {Ramp(0, 1)}));
  EXPECT_ERROR(Create(v1::ASSET_TYPE_CHILD_MONTAGE, {single, Ramp(1, 1), Ramp(2, 2)}), kInvalidArgument,
               "plays 1 clip");
}

TEST(Compose, SpreadsSamplesOverAGridAndRefusesAPlainClipInAnAimOffset) {
  Player player = Playing(Must(Create(v1::ASSET_TYPE_BLEND_SPACE_2D, Stills())));
  Must(player.SetParameter("y", 1));
  EXPECT_EQ(Reach(player), 100);
  EXPECT_TRUE(player.loop());
  EXPECT_ERROR(Create(v1::ASSET_TYPE_AIM_OFFSET_1D, Stills()), kInvalidArgument, "t/part1@1 is not additive");
}

TEST(Compose, TakesAPoseFromEachFrameAndNamesItAfterAnyEvent) {
  Player player = Playing(Must(Create(v1::ASSET_TYPE_POSE_ASSET, {Ramp(0, 2, 0.2, {{"fist", 0.1}})})));
  EXPECT_THAT(player.parameter_names(), ElementsAre("pose0", "fist", "pose2"));
  player.SetParameter(1, 1);
  EXPECT_FLOAT_EQ(Reach(player), 1);
}

TEST(Compose, GivesABlueprintAStateForEachPartAndAddsTheAdditiveOnes) {
  std::vector<Bundle> parts = Stills();
  parts[3] = With(Ramp(1, 1), "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE");
  Player player = Playing(Must(Create(v1::ASSET_TYPE_ANIMATION_BLUEPRINT, parts)));
  for (const auto& [state, reach] : {std::pair(2, 101), std::pair(0, 1), std::pair(1, 11), std::pair(9, 11)}) {
    Must(player.SetParameter("state", state));
    player.Advance(1);
    EXPECT_FLOAT_EQ(Reach(player), reach);
  }
}

TEST(Bake, KeepsACompositesCutsCurvesEventsAndSettings) {
  NamedParts parts = {{"a", Ramp(0, 1, 1, {{.name = "swing", .time = 0.5, .duration = 2}})},
                      {"b", Ramp(10, 11, 1, {{"hit", 0.25}})}};
  parts["b"].clip->curves["jaw"] = MakeTrack(1, {0}, {1});
  parts["b"].clip->curve_kinds["jaw"] = v1::CURVE_KIND_MORPH;
  const Bundle baked = Must(Bake(Composed(
      "settings { loop: true rate_scale: -2 } composite { segments { clip $a end: 0.75 } segments { clip $b } }",
      parts)));
  EXPECT_TRUE(baked.dependencies.empty());
  EXPECT_EQ(baked.clip->length, 1.75);
  EXPECT_EQ(baked.clip->settings.rate_scale(), -2);
  EXPECT_EQ(baked.clip->tracks.count({"Arm", v1::CHANNEL_ROTATION}), 0);
  EXPECT_EQ(KindOfCurve(*baked.clip, "jaw"), v1::CURVE_KIND_MORPH);
  Player player = Playing(baked);
  EXPECT_NEAR(Reach(player.Sample(0.749)), 0.749, 1e-5);
  EXPECT_EQ(player.Evaluate().curves[0], 0);
  EXPECT_NEAR(Reach(player.Sample(0.75)), 10, 1e-5);
  EXPECT_EQ(player.Evaluate().curves[0], 1);
  ASSERT_EQ(baked.clip->events.size(), 2);
  EXPECT_NEAR(baked.clip->events[0].duration, 0.25, 1e-9);
  EXPECT_NEAR(baked.clip->events[1].time, 1, 1e-9);
}

TEST(Bake, PutsRootMotionBackIntoTheRoot) {
  Bundle corner = Walker(0);
  corner.skeleton.joints[kRoot].rest.translation = {0, 1, 0};
  Move(corner, "Root", {{5, 1, 0}, {5, 1, 1}});
  Rotate(corner, "Root", {About(kY, 0), About(kY, 90)});
  corner = With(corner, "root_motion_root_lock: ROOT_LOCK_ANIM_FIRST_FRAME");
  Player player = Playing(Must(Bake(Composed("composite { segments { clip $a loops: 2 } }", {{"a", corner}}))));
  const RootMotion motion = player.Advance(2).root_motion;
  EXPECT_AT(motion.position, 1, 0, 1);
  EXPECT_TURN(motion.rotation, About(kY, 180));
  EXPECT_AT(player.Evaluate().pose.Get(kRoot).translation, 5, 1, 0);
}

TEST(Bake, WrapsTheSamplesThatFollowMarkersAndKeepsEachEventOnce) {
  const auto marker = [](const char* name, double time) {
    return Event{.name = name, .time = time, .sync_marker = true};
  };
  const Bundle baked =
      Must(Bake(Composed("settings { loop: true } blend_space { axes {} samples { clip $a } samples { clip $b x: 1 } }",
                         {{"a", Ramp(0, 4, 1, {marker("L", 0), marker("R", 0.5), {"last", 1}})},
                          {"b", Ramp(0, 1, 1, {marker("R", 0.1), marker("L", 0.8)})}}),
                {.parameters = {{"x", 0.25}}}));
  Player player = Playing(baked);
  // From L to R the follower goes from 0.8 round to 0.1, and from R to L on to 0.8.
  for (const auto& [time, follower] : {std::pair(0.0, 0.8), {0.2, 0.92}, {0.5, 0.1}, {0.8, 0.52}, {1.0, 0.8}})
    EXPECT_NEAR(Reach(player.Sample(time)), 0.75 * 4 * time + 0.25 * follower, 1e-5) << time;
  std::vector<std::string> events;
  for (const Event& event : baked.clip->events) events.push_back(absl::StrCat(event.name, " ", event.time));
  EXPECT_THAT(events, ElementsAre("L 0", "R 0.5", "last 1"));
}

Bundle Stairs(v1::Easing easing) {
  Bundle clip = Blank();
  clip.clip->tracks[{"Hand", v1::CHANNEL_TRANSLATION}] =
      Must(Track::Create(kVectorWidth, {KeyTimes::Listed({0, 0.5, 1}), {0, 0, 0, 1, 0, 0, 2, 0, 0}, {easing}}));
  return clip;
}

TEST(Bake, KeepsStepsAtAnyRateAndInEitherDirection) {
  const std::vector<double> times = {0.001, 0.249, 0.251, 0.499, 0.501, 0.749, 0.751, 0.999};
  const std::vector<std::pair<Bundle, std::vector<double>>> cases = {
      {Stairs(v1::EASING_STEP), {0, 0, 0, 0, 1, 1, 1, 1}},
      {With(Stairs(v1::EASING_LINEAR), "interpolation: INTERPOLATION_STEP"), {0, 0, 0, 0, 1, 1, 1, 1}},
      {Stairs(v1::EASING_ROBLOX_CONSTANT_IN), {1, 1, 1, 1, 2, 2, 2, 2}},
      {Stairs(v1::EASING_ROBLOX_CONSTANT_IN_OUT), {0, 0, 1, 1, 1, 1, 2, 2}}};
  for (const auto& [clip, reaches] : cases) {
    for (const double rate : {1.0, 0.1, 8.0, -1.0, -0.1}) {
      Player player = Playing(Must(
          Bake(Composed(absl::StrCat("composite { segments { clip $a loops: 2 rate: ", rate, " } }"), {{"a", clip}}))));
      for (size_t at = 0; at < 2 * times.size(); ++at) {
        const double own = times[at / 2];
        const double time = (static_cast<double>(at % 2) + (rate > 0 ? own : 1 - own)) / std::abs(rate);
        EXPECT_NEAR(Reach(player.Sample(time)), reaches[at / 2], 1e-5) << own << " at rate " << rate;
      }
    }
  }
}

TEST(Bake, SaysHowFarOffTheStepsOfABlendSpaceAre) {
  std::vector<std::string> warnings;
  const BakeOptions half{.parameters = {{"x", 0.5}}};
  Must(Bake(Must(Create(v1::ASSET_TYPE_BLEND_SPACE_1D, {Stairs(v1::EASING_LINEAR), Ramp(0, 0)})), half, &warnings));
  EXPECT_TRUE(warnings.empty());
  // Half of a step of 1 m, of which 99% has been made too soon.
  Must(Bake(Must(Create(v1::ASSET_TYPE_BLEND_SPACE_1D, {Stairs(v1::EASING_STEP), Ramp(0, 0)})), half, &warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("49.5 cm")));
}

TEST(Bake, TakesEveryTypeWithItsParameters) {
  const std::vector<Bundle> ramps = {Ramp(0, 2), Ramp(0, 6)};
  const auto reach = [](const Bundle& asset, const BakeOptions& options) {
    Player player = Playing(Must(Bake(asset, options)));
    player.Seek(0.5);
    return Reach(player);
  };
  const Bundle montage = Must(Create(v1::ASSET_TYPE_MONTAGE, ramps));
  EXPECT_FLOAT_EQ(reach(montage, {}), 1);
  EXPECT_FLOAT_EQ(reach(Must(Create(v1::ASSET_TYPE_CHILD_MONTAGE, {montage, Ramp(0, 8, 4)})), {}), 4);
  EXPECT_FLOAT_EQ(reach(Must(Create(v1::ASSET_TYPE_BLEND_SPACE_1D, ramps)), {.parameters = {{"x", 0.5}}}), 2);
  EXPECT_FLOAT_EQ(
      reach(Must(Create(v1::ASSET_TYPE_ANIMATION_BLUEPRINT, ramps)), {.parameters = {{"state", 1}}, .length = 3}), 3);
  EXPECT_FLOAT_EQ(reach(Must(Create(v1::ASSET_TYPE_POSE_ASSET, {Ramp(0, 10)})), {.parameters = {{"pose4", 0.5}}}), 2);
  const std::string additive = "additive_anim_type: ADDITIVE_TYPE_MESH_SPACE ref_pose_type: BASE_POSE_LOCAL_ANIM_FRAME";
  const Bundle aim =
      Must(Create(v1::ASSET_TYPE_AIM_OFFSET_1D, {With(Ramp(50, 52), additive), With(Ramp(70, 76), additive)}));
  EXPECT_FLOAT_EQ(reach(aim, {.parameters = {{"x", 0.5}}}), 2);
  std::vector<std::string> warnings;
  Must(Bake(montage, {}, &warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("without its sections")));
  EXPECT_ERROR(Bake(montage, {.length = 1}), kInvalidArgument, "length of its own");
  EXPECT_ERROR(Bake(aim, {.parameters = {{"z", 1}}}), kNotFound, "\"x\"");
}

absl::Status Set(Bundle& bundle, const std::string& path, const std::string& text) {
  return SetProperties(
      {path + "=" + text}, [](const std::string& /*id*/) { return ArmSkeleton(); }, bundle);
}

TEST(Properties, AreSetByNameFromText) {
  Bundle clip = Ramp(0, 1);
  for (const auto& [path, text] :
       std::vector<std::pair<std::string, std::string>>{{"loop", "TRUE"},
                                                        {"rate_scale", " 2.5"},
                                                        {"priority", "action3"},
                                                        {"ref_frame_index", "-4"},
                                                        {"ref_pose_seq", "t/base"},
                                                        {"meta_data.v1.2", "a=b"},
                                                        {"meta_data.gone", "x"},
                                                        {"meta_data.gone", ""},
                                                        {"platform_target_frame_rate", "24"},
                                                        {"platform_target_frame_rate.mobile", "12"},
                                                        {"asset_user_data", R"({"by": "me"})"},
                                                        {"root_joint", "Arm"},
                                                        {"root_joint", ""}}) {
    EXPECT_OK(Set(clip, path, text)) << path;
  }
  EXPECT_EQ(clip.clip->settings.DebugString(),
            Parsed<v1::ClipSettings>(R"(loop: true rate_scale: 2.5 priority: PRIORITY_ACTION3
    ref_frame_index: -4 ref_pose_seq { id: 't/base' } meta_data { name: 'v1.2' value: 'a=b' } asset_user_data { name: 'by' value: 'me' }
    platform_target_frame_rate { name: 'default' value: 24 } platform_target_frame_rate { name: 'mobile' value: 12 })")
                .DebugString());
}

TEST(Properties, ThatAreUnknownReadOnlyOrMalformedAreRefusedByName) {
  Bundle clip = Ramp(0, 1);
  EXPECT_ERROR(Set(clip, "rate_scael", "2"), kInvalidArgument, "The nearest is rate_scale");
  EXPECT_ERROR(Set(clip, "sequence_lenght", "2"), kInvalidArgument, "The nearest is sequence_length");
  EXPECT_ERROR(Set(clip, "rate_scale", "nan"), kInvalidArgument, "rate_scale: \"nan\" is not a number");
  EXPECT_ERROR(Set(clip, "ref_frame_index", "1.5"), kInvalidArgument, "whole number");
  EXPECT_ERROR(Set(clip, "interpolation", "cubic"), kInvalidArgument, "one of linear, step");
  EXPECT_ERROR(Set(clip, "meta_data", "x"), kInvalidArgument, "meta_data.NAME=VALUE");
  for (const char* name : {"animation_track_names", "asset_import_data", "controller", "data_model",
                           "data_model_interface", "number_of_sampled_frames", "number_of_sampled_keys", "parent_asset",
                           "per_bone_custom_attribute_data", "sequence_length", "skeleton", "thumbnail_info"}) {
    EXPECT_ERROR(Set(clip, name, "1"), kInvalidArgument, name + std::string(" is read-only"));
  }
  const Json derived = ReadOnlyProperties(*Ramp(0, 1, 2).clip, clip.skeleton);
  EXPECT_EQ(derived["number_of_sampled_frames"], 20);
  EXPECT_EQ(derived["number_of_sampled_keys"], 21);
  EXPECT_EQ(derived["animation_track_names"], Json::array({"Hand"}));
}

TEST(Properties, ReachIntoCompositionsAndSkeletons) {
  Bundle montage = Must(Create(v1::ASSET_TYPE_MONTAGE, Stills()));
  EXPECT_OK(Set(montage, "sections.part2.next", "part1"));
  EXPECT_OK(Set(montage, "slots.default.segments.0.loops", "2"));
  EXPECT_ERROR(Set(montage, "sections.part2.nxt", "x"), kInvalidArgument, "The nearest is next");
  EXPECT_ERROR(Set(montage, "slots.default.segments.9.loops", "2"), kInvalidArgument, "none of its 4 entries");
  Player player = Playing(montage);
  player.Advance(3.5);
  EXPECT_EQ(player.montage()->section(), "part1");
  Bundle rig{.skeleton = ArmSkeleton()};
  rig.skeleton.joints[kHand].name = "Hand.L";
  EXPECT_OK(Set(rig, "sockets.Grip.R.offset.translation", "1,2,3"));
  EXPECT_OK(Set(rig, "sockets.Grip.R.joint", "Hand.L"));
  EXPECT_OK(Set(rig, "retarget_modes.Hand.L", "orient_and_scale"));
  EXPECT_OK(Set(rig, "retarget_poses.other", "t/other"));
  EXPECT_OK(Set(rig, "mirror_tables.main", "guess"));
  EXPECT_OK(Validate(rig));
  EXPECT_THAT(rig.skeleton.sockets, ElementsAre(Socket{"Grip.R", "Hand.L", {.translation = {1, 2, 3}}}));
  EXPECT_EQ(rig.skeleton.settings.retarget_modes(0).value(), v1::RETARGET_MODE_ORIENT_AND_SCALE);
  EXPECT_EQ(rig.skeleton.settings.retarget_poses(0).joints_size(), 2);
  EXPECT_EQ(rig.skeleton.settings.mirror_tables(0).name(), "main");
}

absl::StatusOr<Bundle> FromJson(const std::string& text) { return ReadCompositionJson(MemoryBytes(text)); }

TEST(CompositionJson, GivesBackEachTypeWithItsDigest) {
  std::vector<Bundle> aims;
  for (const Bundle& clip : Stills()) aims.push_back(With(clip, "additive_anim_type: ADDITIVE_TYPE_MESH_SPACE"));
  for (int number = v1::ASSET_TYPE_POSE_ASSET; number <= v1::AssetType_MAX; ++number) {
    const auto type = static_cast<v1::AssetType>(number);
    std::vector<Bundle> parts =
        type == v1::ASSET_TYPE_AIM_OFFSET_1D || type == v1::ASSET_TYPE_AIM_OFFSET_2D ? aims : Stills();
    if (type == v1::ASSET_TYPE_CHILD_MONTAGE) parts = {Must(Create(v1::ASSET_TYPE_MONTAGE, {Ramp(3, 4)})), Ramp(5, 6)};
    const Bundle original = Must(Create(type, parts));
    Bundle back = original;
    back.composition = Must(FromJson(CompositionToJson(*original.composition, {}).dump())).composition;
    auto expected = FindReferences(original);
    size_t next = 0;
    Must(ChangeReferences(back, [&](v1::Reference& reference, Use /*use*/) {
      EXPECT_EQ(reference.id(), expected.at(next).reference->id());
      reference = *expected[next++].reference;
      return absl::OkStatus();
    }));
    Dependencies unused;
    EXPECT_EQ(AddDependency(back, unused).digest(), AddDependency(original, unused).digest()) << number;
  }
}

TEST(CompositionJson, IsReadAsPeopleSaveIt) {
  const std::string clean =
      R"({"blend_space": {"axes": [{"name": "vitesse é"}], "samples": [{"clip": "t/a"}], "events_from": "all"}})";
  const std::string saved =
      "\xEF\xBB\xBF// Gait\r\n"
      R"({"blendSpace": {"axes": [{"Name": "vitesse é"}],)"
      "\r\n\r\n"
      R"("samples": [{"clip": {"id": "t/a"}}], "eventsFrom": "BLEND_EVENTS_ALL"}})";
  EXPECT_EQ(Must(FromJson(saved)).composition->DebugString(), Must(FromJson(clean)).composition->DebugString());
  EXPECT_EQ(LineOf(FromJson("{\n\"composite\": {\n,}}").status()), 3);
  EXPECT_ERROR(FromJson(R"({"composite": {"segments": [{"clpi": "t/a"}]}})"), kInvalidArgument,
               "composite: segments: 0: there is no setting named \"clpi\"");
  EXPECT_ERROR(FromJson(R"({"composite": {}, "composite": {}})"), kInvalidArgument, "given twice");
  EXPECT_ERROR(FromJson(R"({"composite": {}, "montage": {}})"), kInvalidArgument, "both composite and montage");
  EXPECT_ERROR(FromJson(R"({"format_version": 2})"), kUnimplemented, "Upgrade");
  EXPECT_ERROR(FromJson(std::string(100000, '[')), kInvalidArgument, "levels of JSON");
}

}  // namespace
}  // namespace keyreel
