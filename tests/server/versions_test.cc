#include <map>
#include <random>

#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Versions : public testing::Test {
 protected:
  v1::Receipt Upload(const Bundle& bundle, const std::string& name, const UploadOptions& options = {}) {
    return Must(client_.Upload(bundle, name, options));
  }
  Clip GetClip(const std::string& id) { return *Must(client_.Get(id)).bundle.clip; }

  std::vector<std::string> Names(const std::string& folder, v1::AssetType type = v1::ASSET_TYPE_CLIP) {
    std::vector<std::string> names;
    for (const v1::VersionInfo& info : Must(client_.ListAssets(folder, {.type = type})).items)
      names.push_back(info.name());
    return names;
  }

  static Bundle Decorated() {
    Bundle bundle = WaveBundle();
    bundle.mesh = TriangleMesh();
    Clip& clip = *bundle.clip;
    clip.settings.set_loop(true);
    clip.settings.set_priority(v1::PRIORITY_IDLE);
    clip.events = {{"Step", 0.5, "left"}};
    clip.curves["Smile"] = clip.curves["Arm.glow"] = clip.curves["Speed"] = MakeTrack(kCurveWidth, {0, 1}, {0, 1});
    clip.curve_kinds = {{"Smile", v1::CURVE_KIND_MORPH}, {"Arm.glow", v1::CURVE_KIND_ATTRIBUTE}};
    v1::JointAttribute& attribute = clip.attributes.emplace_back();
    attribute.set_joint("Arm");
    attribute.set_name("side");
    attribute.set_text("left");
    return bundle;
  }

  TestServer server_;
  Client client_ = server_.client();
};

TEST_F(Versions, ComeBackBitForBitByEveryFormOfId) {
  UploadOptions options;
  options.provenance.set_message("It's'); DROP TABLE assets; --");
  const v1::VersionInfo first = Upload(Decorated(), "Héro/Straße", options).info();
  EXPECT_EQ(first.id(), "keyreel://1@1");
  EXPECT_EQ(first.provenance().author(), "animator");
  for (const char* id : {"keyreel://1", "keyreel://1@1", "Héro/Straße", "he\u0301ro/STRASSE@1"}) {
    const Asset asset = Must(client_.Get(id));
    EXPECT_EQ(Difference(asset.bundle, Decorated()), "") << id;
    EXPECT_EQ(asset.info.SerializeAsString(), first.SerializeAsString());
  }
  EXPECT_ERROR(client_.Get("keyreel://1@2"), kNotFound, "Its newest is 1");
  EXPECT_ERROR(client_.Get("keyreel://1@approved"), kNotFound, "no label");
  EXPECT_ERROR(client_.Get("Héro"), kNotFound, "is a folder");
}

TEST_F(Versions, AreNotAddedForUnchangedContentWhateverItsFileIsCalled) {
  Bundle bundle = WaveBundle();
  bundle.clip->name_is_provenance = true;
  EXPECT_EQ(Upload(bundle, "hero/wave").outcome(), v1::OUTCOME_NEW);
  bundle.clip->name = "wave final 2";
  bundle.clip->settings.set_loop(false);
  EXPECT_EQ(Upload(bundle, "hero/wave").outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_EQ(Upload(Must(client_.Get("hero/wave")).bundle, "keyreel://1").outcome(), v1::OUTCOME_UNCHANGED);
}

TEST_F(Versions, StoreAndSendOnlyTheTrackThatChanged) {
  Bundle bundle = NoisyBundle(1000, 1);
  Upload(bundle, "hero/wave");
  const TrackTarget arm = {"Arm", v1::CHANNEL_ROTATION};
  bundle.clip->tracks[arm] = NoisyBundle(1000, 2).clip->tracks[arm];
  Progress last;
  const UploadOptions watched{.call = {.progress = [&](const Progress& progress) { last = progress; }}};
  Upload(bundle, "hero/wave", watched);
  EXPECT_NEAR(last.total, 1000 * 4 * sizeof(float), 16);
  EXPECT_EQ(last.done, last.total);
  last = {};
  Upload(bundle, "hero/copy", watched);
  EXPECT_EQ(last.total, 0);
  EXPECT_EQ(server_.Count("SELECT count(*) FROM blobs"), 3);
  // Another project gains nothing from knowing the digests.
  Upload(bundle, "villain/copy", watched);
  EXPECT_NEAR(last.total, 1000 * 7 * sizeof(float), 16);
}

TEST_F(Versions, RefuseAStaleBaseBeforeAnythingIsSent) {
  Upload(WaveBundle(1), "hero/wave");
  Upload(WaveBundle(2), "hero/wave", {.base = "hero/wave@1"});
  server_.Advance(absl::Minutes(10));
  const CallOptions silent{.progress = [](const Progress&) { ADD_FAILURE() << "it sent blobs"; }};
  EXPECT_ERROR(client_.Upload(WaveBundle(3), "hero/wave", {.base = "keyreel://1@1", .call = silent}), kAborted,
               "hero/wave is at version 2 (animator, 10 minutes ago), but your edit started from version 1");
  EXPECT_EQ(Upload(WaveBundle(2), "hero/wave", {.base = "hero/wave@1"}).outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_ERROR(client_.Upload(WaveBundle(3), "hero/wave", {.base = "hero/wave"}), kInvalidArgument, "names no version");
  EXPECT_ERROR(client_.Upload(WaveBundle(3), "hero/new", {.base = "hero/wave@2"}), kInvalidArgument, "not of hero/new");
  EXPECT_THAT(Names(""), ElementsAre("hero/wave"));
}

TEST_F(Versions, InheritWhatAnUploadSaysNothingAbout) {
  Upload(Decorated(), "hero/wave");
  Bundle plain = WaveBundle(10);
  plain.clip->settings.set_priority(v1::PRIORITY_ACTION2);
  plain.clip->curves["Speed"] = MakeTrack(kCurveWidth, {0}, {7});
  EXPECT_THAT(Upload(plain, "hero/wave").inherited(),
              ElementsAre("loop", "1 event", "2 curves", "1 attribute", "mesh"));
  Bundle wanted = Decorated();
  wanted.clip->tracks = plain.clip->tracks;
  wanted.clip->settings.set_priority(v1::PRIORITY_ACTION2);
  wanted.clip->curves["Speed"] = plain.clip->curves["Speed"];
  EXPECT_EQ(Difference(Must(client_.Get("hero/wave")).bundle, wanted), "");

  const v1::Receipt replaced = Upload(WaveBundle(20), "hero/wave", {.replace = true});
  EXPECT_THAT(replaced.inherited(), IsEmpty());
  EXPECT_EQ(replaced.info().mesh(), "");
  EXPECT_EQ(Difference(Must(client_.Get("hero/wave", {.mesh = false})).bundle, WaveBundle(20)), "");
}

TEST_F(Versions, KeepInheritedEventsOnTheirFramesWhenTheRangeChanges) {
  Bundle bundle = WaveBundle();
  bundle.clip->events = {{"Early", 0.1}, {"Hit", 0.7}};
  Upload(bundle, "hero/wave");
  bundle = WaveBundle(10);
  bundle.clip->first_frame = 15;
  UploadOptions options;
  options.provenance.mutable_import_options()->set_range("15:45");
  EXPECT_THAT(Upload(bundle, "hero/wave", options).warnings(), ElementsAre(testing::HasSubstr("lost 1 event")));
  EXPECT_THAT(GetClip("hero/wave").events, ElementsAre(Event{"Hit", 0.2}));
}

TEST_F(Versions, LoseWhatIsRemovedFromAFetchedClip) {
  Upload(Decorated(), "hero/wave");
  Bundle fetched = Must(client_.Get("hero/wave")).bundle;
  fetched.clip->events.clear();
  Upload(fetched, "hero/wave");
  EXPECT_THAT(GetClip("hero/wave").events, IsEmpty());
}

TEST_F(Versions, DoNotInheritWhatTheImportOptionsDelete) {
  const auto after = [&](const std::string& name, void (v1::ImportOptions::*set)(bool)) {
    Upload(Decorated(), name);
    UploadOptions options;
    (options.provenance.mutable_import_options()->*set)(true);
    Upload(WaveBundle(10), name, options);
    const Clip clip = GetClip(name);
    std::vector<std::string> left;
    left.reserve(clip.curves.size());
    for (const auto& [curve, keys] : clip.curves) left.push_back(curve);
    if (!clip.attributes.empty()) left.push_back(clip.attributes[0].name());
    return left;
  };
  EXPECT_THAT(after("hero/a", &v1::ImportOptions::set_delete_existing_custom_attribute_curves),
              ElementsAre("Smile", "Speed", "side"));
  EXPECT_THAT(after("hero/b", &v1::ImportOptions::set_delete_existing_morph_target_curves),
              ElementsAre("Arm.glow", "Speed", "side"));
  EXPECT_THAT(after("hero/c", &v1::ImportOptions::set_delete_existing_non_curve_custom_attributes),
              ElementsAre("Arm.glow", "Smile", "Speed"));
}

TEST_F(Versions, AreOnlyForetoldByADryRun) {
  const v1::Receipt foretold = Upload(Decorated(), "hero/wave", {.dry_run = true});
  EXPECT_EQ(foretold.outcome(), v1::OUTCOME_NEW);
  EXPECT_EQ(foretold.info().id(), "");
  EXPECT_EQ(server_.Count("SELECT (SELECT count(*) FROM blobs) + (SELECT count(*) FROM projects)"), 0);
  EXPECT_EQ(Upload(Decorated(), "hero/wave").info().digest(), foretold.info().digest());
  EXPECT_EQ(Upload(Decorated(), "hero/wave", {.dry_run = true}).outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_EQ(Upload(WaveBundle(1), "hero/wave", {.dry_run = true}).outcome(), v1::OUTCOME_CHANGED);
  EXPECT_EQ(Must(client_.Describe("hero/wave")).version(), 1);
}

TEST_F(Versions, KeepSourceFilesOutsideTheDigest) {
  const std::vector<SourceFile> files = {{"wave.gltf", std::string(9 << 20, 'x') + "end"}, {"textures/skin.png", "p"}};
  const std::string digest = Upload(WaveBundle(), "hero/wave").info().digest();
  EXPECT_ERROR(client_.GetSources("hero/wave"), kNotFound, "without keeping");
  const v1::Receipt again = Upload(WaveBundle(), "hero/wave", {.sources = Sources(files)});
  EXPECT_EQ(again.outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_EQ(again.info().digest(), digest);
  Upload(WaveBundle(1), "hero/wave");
  EXPECT_TRUE(Must(client_.Revert("hero/wave@1")).info().provenance().source_kept());
  const std::vector<SourceFile> kept = Must(client_.GetSources("hero/wave@3"));
  ASSERT_EQ(kept.size(), 2);
  EXPECT_TRUE(kept[0].bytes == files[0].bytes);
  EXPECT_EQ(kept[1].name, "textures/skin.png");
  const std::vector<SourceFile> escaping = {{"a/../../b", "x"}};
  EXPECT_ERROR(client_.Upload(WaveBundle(), "hero/x", {.sources = Sources(escaping)}), kInvalidArgument,
               "inside its folder");
}

TEST_F(Versions, AreListedInPagesThatSkipNothing) {
  for (const char* name : {"a/b/2", "a/b0", "a/B/1", "a/b", "a/b-c", "a0/b", "a/b_%"}) Upload(WaveBundle(), name);
  EXPECT_THAT(Names("A/b/"), ElementsAre("a/b", "a/B/1", "a/b/2"));
  EXPECT_THAT(Names("a/%"), IsEmpty());
  EXPECT_THAT(Names("", v1::ASSET_TYPE_SKELETON), ElementsAre("a/skeletons/2", "a0/skeletons/b"));
  std::vector<std::string> paged;
  ListOptions options{.type = v1::ASSET_TYPE_CLIP, .limit = 2};
  do {
    const Page<v1::VersionInfo> page = Must(client_.ListAssets("a", options));
    for (const v1::VersionInfo& info : page.items) paged.push_back(info.name());
    options.page_token = page.next_page_token;
  } while (!options.page_token.empty());
  EXPECT_THAT(paged, ElementsAre("a/b", "a/b-c", "a/B/1", "a/b/2", "a/b0", "a/b_%"));
  EXPECT_ERROR(client_.ListAssets("", {.page_token = "?"}), kInvalidArgument, "page token");
}

TEST_F(Versions, KeepTheirIdsThroughRenamesOfAssetsFoldersAndProjects) {
  const std::string id = Upload(Decorated(), "hero/moves/wave").info().id();
  Upload(WaveBundle(1), "hero/moves/moves/wave");
  EXPECT_ERROR(client_.Rename(id.substr(0, id.find('@')), "HERO/moves/moves/wave"), kAlreadyExists, "another asset");
  EXPECT_EQ(Must(client_.Rename("hero/moves", "hero/moves/moves")).count(), 2);
  EXPECT_THAT(Names(""), ElementsAre("hero/moves/moves/moves/wave", "hero/moves/moves/wave"));
  Must(client_.Rename("keyreel://1", "villain/stolen/"));
  const int64_t blobs = server_.Count("SELECT count(*) FROM blobs");
  Must(client_.Rename("hero", "knight"));
  EXPECT_EQ(server_.Count("SELECT count(*) FROM blobs"), blobs);
  EXPECT_THAT(Names(""), ElementsAre("knight/moves/moves/moves/wave", "villain/stolen/wave"));
  EXPECT_EQ(Difference(Must(client_.Get(id)).bundle, Decorated()), "");
  EXPECT_ERROR(client_.Rename("villain/stolen/wave", "wave"), kInvalidArgument, "needs a project");
}

TEST_F(Versions, FollowASimpleModelThroughRandomOperationsAndARestart) {
  std::mt19937 random(20261225);
  std::map<std::string, std::vector<float>> histories;
  const auto any_name = [&] { return "p" + std::to_string(random() % 2) + "/" + std::to_string(random() % 4); };
  for (int step = 0; step < 120; ++step) {
    const std::string name = any_name();
    const auto known = histories.find(name);
    const auto operation = random() % 4;
    auto degrees = static_cast<float>(random() % 5);
    if (operation == 0) {
      const std::string other = any_name();
      const bool possible = known != histories.end() && (other == name || !histories.contains(other));
      ASSERT_EQ(client_.Rename(name, other).ok(), possible);
      if (possible && other != name) histories[other] = histories.extract(known).mapped();
      continue;
    }
    if (operation == 1 && known != histories.end()) {
      const size_t version = random() % known->second.size();
      degrees = known->second[version];
      Must(client_.Revert(name + "@" + std::to_string(version + 1)));
    } else {
      Upload(WaveBundle(degrees), name);
    }
    if (std::vector<float>& history = histories[name]; history.empty() || history.back() != degrees)
      history.push_back(degrees);
  }
  server_.Stop();
  server_.Start();
  client_ = server_.client();
  EXPECT_EQ(Names("").size(), histories.size());
  for (const auto& [name, history] : histories) {
    const Page<v1::VersionInfo> log = Must(client_.ListVersions(name));
    ASSERT_EQ(log.items.size(), history.size()) << name;
    for (const v1::VersionInfo& info : log.items) {
      EXPECT_EQ(Difference(Must(client_.Get(info.id())).bundle, WaveBundle(history[info.version() - 1])), "");
    }
  }
}

}  // namespace
}  // namespace keyreel
