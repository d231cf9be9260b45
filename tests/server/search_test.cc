// Search, tags and descriptions.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/library/version_writer.h"
#include "tests/server/studio.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Names = std::vector<std::string>;

Names Found(const Client& client, const v1::SearchQuery& query) {
  Names names;
  for (const v1::SearchHit& hit : Must(client.Search(query)).items) names.push_back(hit.info().name());
  return names;
}

using SearchAndRoles = Studio;

class Search : public OpenStudio {
 protected:
  static Bundle Lasting(double seconds, const std::string& event = "") {
    Bundle bundle = WaveBundle();
    bundle.clip->length = seconds;
    bundle.clip->complete = true;
    if (!event.empty()) bundle.clip->events.emplace_back().name = event;
    return bundle;
  }

  void Add(const std::string& name, const Bundle& bundle = Lasting(1)) {
    Must(mika_.Upload(bundle, name, {.character = "rig"}));
  }

  absl::StatusOr<v1::Notes> Change(const std::string& id, const std::string& change) {
    return mika_.UpdateNotes(id, Parsed<v1::NotesChange>(change));
  }

  Names Matching(const std::string& query) const { return Found(mika_, Parsed<v1::SearchQuery>(query)); }
  Names With(const std::string& text) const {
    v1::SearchQuery query;
    query.set_text(text);
    return Found(mika_, query);
  }
};

TEST_F(Search, FindsTheStartsOfWordsHoweverTheyAreWrittenOrJoined) {
  const std::string longest = "hero/Donaudampfschifffahrtsgesellschaftskapitaen";
  for (const char* name : {"hero/walk_fast", "hero/WalkFast02", "hero/Épée Straße", "hero/IKTarget", "hero/敵の歩行"}) {
    Add(name);
  }
  Add(longest);
  for (const char* text : {"walk", "FAST", "fa wal", "walk_fast", "WalkFast", "wALKf", "hero/walk"}) {
    EXPECT_THAT(With(text), ElementsAre("hero/WalkFast02", "hero/walk_fast")) << text;
  }
  EXPECT_THAT(With("02"), ElementsAre("hero/WalkFast02"));
  EXPECT_THAT(With("epee STRASSE"), ElementsAre("hero/Épée Straße"));
  EXPECT_THAT(With("e\u0301pe\u0301"), ElementsAre("hero/Épée Straße"));
  EXPECT_THAT(With("target ik"), ElementsAre("hero/IKTarget"));
  EXPECT_THAT(With("歩行"), ElementsAre("hero/敵の歩行"));
  EXPECT_THAT(With(longest), ElementsAre(longest));
  EXPECT_THAT(With("alk"), IsEmpty());
  EXPECT_THAT(With("walk slow"), IsEmpty());
}

TEST_F(Search, TakesNoTextForSyntax) {
  Add("hero/walk");
  for (const char* text : {"\"walk", "walk*", "(walk)", "^walk", "-walk", "{walk}:", "walk';--"}) {
    EXPECT_THAT(With(text), ElementsAre("hero/walk")) << text;
  }
  for (const char* text : {"run OR walk", "NOT run", "NEAR(walk)", "terms:walk", "\"", "*", "v0"}) {
    EXPECT_THAT(With(text), IsEmpty()) << text;
  }
  EXPECT_THAT(Matching(R"(author: "\" OR \"v0")"), IsEmpty());
}

TEST_F(Search, KeepsInStepWithVersionsRenamesRevertsAndNotes) {
  Add("hero/walk", Lasting(1, "LeftFootstep"));
  EXPECT_THAT(With("footstep"), ElementsAre("hero/walk"));
  Add("hero/walk", Lasting(1, "Splash"));
  EXPECT_THAT(With("footstep"), IsEmpty());
  Must(Change("hero/walk", "add_tags: 'mocap' description: 'A tired gait.'"));
  Must(mika_.Rename("hero/walk", "knight/stroll"));
  EXPECT_THAT(With("walk"), IsEmpty());
  EXPECT_THAT(With("stroll splash mocap tired"), ElementsAre("knight/stroll"));
  Must(mika_.Revert("knight/stroll@1"));
  Must(Change("knight/stroll", "remove_tags: 'MOCAP'"));
  EXPECT_THAT(With("footstep gait"), ElementsAre("knight/stroll"));
  EXPECT_THAT(With("splash"), IsEmpty());
  EXPECT_THAT(With("mocap"), IsEmpty());
}

TEST_F(Search, PutsNamesAndTagsFirstAndPagesWithoutGapsOrRepeats) {
  Add("hero/jump");
  Add("hero/hop");
  Add("hero/run", Lasting(1, "Jump"));
  Add("hero/fall");
  Must(Change("hero/hop", "add_tags: 'jumps'"));
  Must(Change("hero/jump", "description: 'A jump'"));
  Must(Change("hero/fall", "description: 'After a jump'"));
  for (const uint32_t size : {1U, 2U, 3U, 4U}) {
    Names names;
    ListOptions options{.limit = size};
    do {
      const auto page = Must(mika_.Search(Parsed<v1::SearchQuery>("text: 'hero jump'"), options));
      EXPECT_FALSE(page.items.empty());
      for (const v1::SearchHit& hit : page.items) names.push_back(hit.info().name());
      options.page_token = page.next_page_token;
    } while (!options.page_token.empty());
    EXPECT_THAT(names, ElementsAre("hero/hop", "hero/jump", "hero/fall", "hero/run")) << size;
  }
  EXPECT_ERROR(mika_.Search({}, {.page_token = "x"}), kInvalidArgument, "page token");
}

TEST_F(Search, Filters) {
  Add("hero/moves/a", Lasting(0.2));
  Add("hero/movesets/b", Lasting(1.5));
  Must(noor_.Upload(Lasting(100), "villain/c"));
  Must(mika_.SetLabel("hero/moves/a", "approved"));
  Add("hero/moves/a", Lasting(0.3));
  Must(Change("villain/c", "add_tags: ['Boss fight', 'mocap']"));
  EXPECT_THAT(Matching("folder: 'Hero/Moves/'"), ElementsAre("hero/moves/a"));
  EXPECT_THAT(Matching("type: ASSET_TYPE_SKELETON"), ElementsAre("villain/skeletons/c", "hero/skeletons/rig"));
  EXPECT_THAT(Matching("skeleton: 'hero/skeletons/rig'"), ElementsAre("hero/movesets/b", "hero/moves/a"));
  EXPECT_THAT(Matching("skeleton: 'villain/c'"), ElementsAre("villain/c"));
  EXPECT_THAT(Matching("author: 'Noor' type: ASSET_TYPE_CLIP"), ElementsAre("villain/c"));
  EXPECT_THAT(Matching("tags: ['boss fight', 'mocap']"), ElementsAre("villain/c"));
  EXPECT_THAT(Matching("tags: 'boss'"), IsEmpty());
  EXPECT_THAT(Matching("max_duration: 1.5"), ElementsAre("hero/movesets/b", "hero/moves/a"));
  EXPECT_THAT(Matching("min_duration: 1.6"), ElementsAre("villain/c"));
  EXPECT_THAT(Matching("min_duration: 0.3 max_duration: 1.4"), ElementsAre("hero/moves/a"));
  EXPECT_THAT(Matching("label: 'Approved'"), ElementsAre("hero/moves/a"));
  Must(mika_.RemoveLabel("hero/moves/a", "approved"));
  EXPECT_THAT(Matching("label: 'approved'"), IsEmpty());
  EXPECT_ERROR(mika_.Search(Parsed<v1::SearchQuery>("min_duration: 2 max_duration: 1")), kInvalidArgument, "durations");
}

TEST_F(Search, GoesOnPastManyThatNearlyMatch) {
  Add("hero/exact", Lasting(1.5));
  Add("hero/near", Lasting(1.25));
  Must(server_.library().Write(Caller::Operator(), [](const Visit& visit) -> absl::StatusOr<bool> {
    const v1::Provenance provenance;
    Draft draft{.row = Must(LookUpVersion(visit, "hero/near"))};
    draft.manifest = Must(GetManifest(visit.transaction, draft.row.pin()));
    for (int copy = 0; copy < 1100; ++copy) {
      draft.row.asset = Must(AddAsset(visit.transaction, absl::StrCat("hero/near", copy), v1::ASSET_TYPE_CLIP));
      Must(VersionWriter(visit, provenance, nullptr).Add(draft));
    }
    return true;
  }));
  EXPECT_THAT(Matching("min_duration: 1.4"), ElementsAre("hero/exact"));
  EXPECT_EQ(With("near").size(), 1101U);
}

TEST_F(Search, ShowsDeveloperFoldersOnlyWhenAsked) {
  for (const char* name : {"hero/walk", "villain/walk", "hero/developers/mika/walk"}) Add(name);
  EXPECT_THAT(With("walk"), ElementsAre("villain/walk", "hero/walk"));
  EXPECT_EQ(Matching("text: 'walk' developers: true").size(), 3U);
  EXPECT_THAT(Matching("folder: 'hero/developers'"), ElementsAre("hero/developers/mika/walk"));
}

TEST_F(SearchAndRoles, ShowOnlyWhatTheCallerMayRead) {
  Must(root_.Upload(WaveBundle(), "villain/walk"));
  const Client reader = Member("rui", v1::ROLE_READER);
  const auto walk = Parsed<v1::SearchQuery>("text: 'walk' type: ASSET_TYPE_CLIP");
  EXPECT_THAT(Found(reader, walk), ElementsAre("hero/walk"));
  EXPECT_THAT(Found(With(Add(root_, "nobody")), walk), IsEmpty());
  EXPECT_ERROR(reader.Search(Parsed<v1::SearchQuery>("folder: 'villain'")), kPermissionDenied, "reader");
  EXPECT_ERROR(reader.Search(Parsed<v1::SearchQuery>("skeleton: 'villain/walk'")), kPermissionDenied, "reader");
  EXPECT_ERROR(reader.GetNotes("villain/walk"), kPermissionDenied, "reader");
  EXPECT_ERROR(reader.UpdateNotes("hero/walk", {}), kPermissionDenied, "writer");
}

TEST_F(Search, TagsAndDescriptionsMakeNoVersionAndHaveLimits) {
  Add("hero/walk");
  Must(Change("hero/walk", "add_tags: ['b', 'A', 'a'] description: 'Text'"));
  const v1::Notes notes = Must(Change("hero/walk", "add_tags: 'B'"));
  EXPECT_THAT(notes.tags(), ElementsAre("A", "b"));
  EXPECT_EQ(notes.description(), "Text");
  EXPECT_EQ(Must(mika_.Describe("hero/walk")).version(), 1U);
  for (const char* tag : {"", "a,b", " a", "a\\n"}) {
    EXPECT_ERROR(Change("hero/walk", absl::StrCat("add_tags: '", tag, "'")), kInvalidArgument, "cannot be a tag");
  }
  EXPECT_ERROR(Change("hero/walk", "description: '" + std::string(4097, 'x') + "'"), kInvalidArgument, "4 KiB");
  v1::NotesChange many;
  for (int tag = 0; tag < 63; ++tag) many.add_add_tags(absl::StrCat(tag));
  EXPECT_ERROR(mika_.UpdateNotes("hero/walk", many), kInvalidArgument, "65 tags");
  EXPECT_EQ(Must(Change("hero/walk", "description: ''")).description(), "");
}

}  // namespace
}  // namespace keyreel
