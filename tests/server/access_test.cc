// Users, tokens and roles. tests/e2e/every_call_test.py tries each RPC with each kind of caller.
#include "core/model/manifest.h"
#include "tests/server/studio.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Access = Studio;

std::vector<std::string> Clips(const Client& client, const std::string& folder = "", bool developers = false) {
  std::vector<std::string> names;
  for (const v1::VersionInfo& info :
       Must(client.ListAssets(folder, {.type = v1::ASSET_TYPE_CLIP, .developers = developers})).items) {
    names.push_back(info.name());
  }
  return names;
}

TEST(FirstUser, MustBeAnAdminAndClosesTheServerForGood) {
  TestServer server;
  EXPECT_ERROR(server.client().AddUser(Parsed<v1::AddUserRequest>("name: 'a'")), kFailedPrecondition,
               "must be an admin");
  EXPECT_OK(server.client().ListAssets(""));
  Must(server.client().AddUser(Parsed<v1::AddUserRequest>("name: 'a' admin: true")));
  EXPECT_ERROR(server.client().ListAssets(""), kUnauthenticated, "keyreel login");
  server.Stop();
  server.Start();
  EXPECT_ERROR(server.client().ListAssets(""), kUnauthenticated, "needs a token");
}

TEST_F(Access, AUsersNameIsOneSegmentAndUniqueIgnoringCase) {
  EXPECT_ERROR(root_.AddUser(Parsed<v1::AddUserRequest>("name: 'ROOT'")), kAlreadyExists, "root is a user");
  for (const std::string name : {"", "a/b", "a@b", ".."}) {
    EXPECT_ERROR(root_.AddUser(Parsed<v1::AddUserRequest>("name: '" + name + "'")), kInvalidArgument, "a user's name");
  }
}

TEST_F(Access, ATokenEndsWhenItExpiresIsRevokedOrItsUserIsDisabled) {
  const Client brief = With(Add(root_, "brief", "ttl { seconds: 60 }"));
  const Client other = With(Add(root_, "other"));
  EXPECT_EQ(Must(brief.WhoAmI()).user().name(), "brief");
  const Client child = With(Must(brief.CreateToken({})).secret());
  server_.Advance(absl::Seconds(61));
  EXPECT_ERROR(brief.WhoAmI(), kUnauthenticated, "expired");
  EXPECT_ERROR(child.WhoAmI(), kUnauthenticated, "expired");

  Must(root_.UpdateUser(Parsed<v1::UpdateUserRequest>("name: 'other' disabled: true")));
  EXPECT_ERROR(other.WhoAmI(), kUnauthenticated, "disabled");
  Must(root_.UpdateUser(Parsed<v1::UpdateUserRequest>("name: 'other' disabled: false")));
  EXPECT_TRUE(Must(other.RevokeToken(Must(other.ListTokens()).at(0).id())).revoked());
  EXPECT_ERROR(other.WhoAmI(), kUnauthenticated, "revoked");
}

TEST_F(Access, TheLastAdminStaysOne) {
  const auto demote = Parsed<v1::UpdateUserRequest>("name: 'root' admin: false");
  EXPECT_ERROR(root_.UpdateUser(demote), kFailedPrecondition, "last admin");
  Add(root_, "second", "admin: true");
  Must(root_.UpdateUser(demote));
  EXPECT_ERROR(root_.Get("hero/walk"), kPermissionDenied, "reader role");
}

TEST_F(Access, TheAuthorIsWhoeverIsSignedIn) {
  UploadOptions options;
  options.provenance.set_author("root");
  EXPECT_EQ(Must(Member("w", v1::ROLE_WRITER).Upload(Ramp(0, 2), "hero/walk", options)).info().provenance().author(),
            "w");
}

TEST_F(Access, ARoleThatIsTakenAwayAlsoEndsRepliesFromMemory) {
  const Client reader = Member("r", v1::ROLE_READER);
  EXPECT_OK(reader.Get("hero/walk"));
  Must(root_.SetRole("r", "hero", v1::ROLE_UNSPECIFIED));
  EXPECT_ERROR(reader.Get("hero/walk"), kPermissionDenied, "r has none");
}

TEST_F(Access, AnOutsiderCannotTellWhatExists) {
  const Client outsider = Member("o", v1::ROLE_ADMIN, "prop");
  for (const std::string name : {"hero/walk", "hero/none", "nowhere/none", "hero"}) {
    EXPECT_ERROR(outsider.Describe(name), kPermissionDenied, name + ": this needs the reader role");
  }
  EXPECT_THAT(std::string(outsider.Describe("keyreel://1").status().message()),
              testing::Not(testing::HasSubstr("hero")));
  EXPECT_THAT(Clips(outsider), IsEmpty());
  EXPECT_ERROR(outsider.Upload(Ramp(0, 1), "fresh/walk"), kPermissionDenied, "writer role");
  EXPECT_EQ(Must(outsider.ListUsers()).size(), 1);
}

TEST_F(Access, WhatAnAssetUsesInAnotherProjectNeedsARoleThere) {
  const Client outsider = Member("o", v1::ROLE_WRITER, "t");
  const auto refers = [](const std::string& id) {
    return Composed("composite { segments { clip { id: '" + id + "' } } }");
  };
  Must(root_.Upload(refers("hero/walk"), "t/combo"));
  Must(root_.Get("t/combo"));
  EXPECT_ERROR(outsider.Get("t/combo"), kPermissionDenied, "it uses keyreel://");
  EXPECT_ERROR(outsider.Upload(refers("hero/walk"), "t/mine"), kPermissionDenied, "reader role");
  EXPECT_ERROR(outsider.RegisterPreview(refers("keyreel://1@1")), kPermissionDenied, "reader role");
  EXPECT_ERROR(outsider.Upload(Ramp(0, 1), "t/mine", {.skeleton = "hero/walk"}), kPermissionDenied, "reader role");
  for (const v1::Pin& link : Must(outsider.ListUses("t/combo"))) EXPECT_EQ(link.info().name(), "");
  EXPECT_THAT(Must(Member("r", v1::ROLE_READER).ListDependents("hero/walk")), IsEmpty());
  Must(root_.SetRole("o", "hero", v1::ROLE_READER));
  EXPECT_OK(outsider.Get("t/combo"));
}

TEST_F(Access, KnowingADigestGivesNothing) {
  const Bundle secret = NoisyBundle(50, 1);
  Must(root_.Upload(secret, "hero/secret"));
  const std::string preview = Must(root_.RegisterPreview(secret)).id();
  const std::string token = Add(root_, "o");
  Must(root_.SetRole("o", "prop", v1::ROLE_WRITER));
  Library& library = server_.library();
  const CallerPtr outsider = Must(library.gate().Admit({.token = token}, Gate::Kind::kCall)).caller;
  const Parcel parcel = Split(secret);
  for (const std::string place : {"preview {}", "publish { name: 'prop/copy' }"}) {
    const auto destination = Parsed<v1::Destination>(place);
    EXPECT_EQ(Must(library.MissingBlobs(*outsider, destination, parcel.manifest)).size(), parcel.payloads.size());
    EXPECT_ERROR(library.Commit(*outsider, destination, parcel.manifest, *library.NewSpool()), kUnavailable,
                 "relied on");
  }
  // The ID of a preview is another matter: it is made to be passed on.
  EXPECT_OK(With(token).Get(preview));
}

TEST_F(Access, AnUploadThatOutlastsItsTokenStoresNothing) {
  const Client writer = Member("w", v1::ROLE_WRITER);
  const auto revoke = [&](const Progress& /*progress*/) {
    Must(root_.RevokeToken(Must(root_.ListTokens("w")).at(0).id()));
  };
  EXPECT_ERROR(writer.Upload(Ramp(0, 7), "hero/late", {.call = {.progress = revoke}}), kUnauthenticated, "revoked");
  EXPECT_THAT(Clips(root_), ElementsAre("hero/walk"));
}

TEST_F(Access, AMoveNeedsTheWriterRoleAtBothEndsAndAnAdminToLeaveAProject) {
  const Client writer = Member("w", v1::ROLE_WRITER);
  Must(root_.SetRole("w", "prop", v1::ROLE_READER));
  Must(root_.Upload(Ramp(0, 1), "prop/door"));
  EXPECT_ERROR(writer.Rename("hero/walk", "prop/walk"), kPermissionDenied, "writer role");
  EXPECT_ERROR(writer.Rename("prop/door", "hero/door"), kPermissionDenied, "writer role");
  EXPECT_ERROR(writer.Rename("hero", "mine"), kPermissionDenied, "writer role");
  Must(root_.SetRole("w", "prop", v1::ROLE_ADMIN));
  EXPECT_ERROR(writer.Rename("hero/walk", "prop/walk"), kPermissionDenied, "to another project: this needs the admin");
  EXPECT_OK(writer.Rename("prop/door", "hero/door"));
  Must(root_.Rename("hero", "knight"));
  EXPECT_OK(writer.Rename("knight/walk", "knight/stroll"));
}

TEST_F(Access, ADeveloperFolderIsItsUsersAndIsListedOnlyWhenAskedFor) {
  const Client one = Member("One", v1::ROLE_WRITER);
  const Client two = Member("two", v1::ROLE_WRITER);
  Must(one.Upload(Ramp(0, 2), "hero/Developers/one/try"));
  Must(one.Upload(Ramp(0, 2), "hero/developers2/try"));
  EXPECT_ERROR(two.Upload(Ramp(0, 3), "hero/developers/one/try"), kPermissionDenied, "yours is hero/developers/two");
  EXPECT_ERROR(two.Rename("hero/developers/one/try", "hero/try"), kPermissionDenied, "yours is");
  EXPECT_ERROR(two.Rename("hero/walk", "hero/developers/one/"), kPermissionDenied, "yours is");
  EXPECT_OK(two.Get("hero/developers/one/try"));
  EXPECT_THAT(Clips(two, "hero"), ElementsAre("hero/developers2/try", "hero/walk"));
  EXPECT_THAT(Clips(two, "hero", true), ElementsAre("hero/Developers/one/try", "hero/developers2/try", "hero/walk"));
  EXPECT_THAT(Clips(two, "hero/developers"), ElementsAre("hero/Developers/one/try"));
}

}  // namespace
}  // namespace keyreel
