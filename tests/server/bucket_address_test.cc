#include "server/store/bucket_address.h"

#include "tests/support/matchers.h"

namespace keyreel {
namespace {

absl::StatusOr<BucketAddress> At(const std::string& url, const std::string& endpoint = "",
                                 const std::string& region = "") {
  return AddressOf({url, endpoint, region, "key", "secret"});
}

TEST(BucketAddress, IsInAmazonsHostNameOrElseInThePath) {
  EXPECT_EQ(Must(At("s3://art/a//b/")).UrlOf("c"), "https://art.s3.us-east-1.amazonaws.com/a/b/c");
  EXPECT_EQ(Must(At("s3://art.studio", "", "eu-west-2")).UrlOf("c"), "https://s3.eu-west-2.amazonaws.com/art.studio/c");
  EXPECT_EQ(Must(At("s3://art/é +", "http://s3.example:9000/")).UrlOf("c"),
            "http://s3.example:9000/art/%C3%A9%20%2B/c");
}

TEST(BucketAddress, IsRefusedWithoutQuotingASecret) {
  for (const auto& address :
       {At("s3://key:hunter2@art"), At("s3://key/hunter2@art"), At("https://art/hunter2"), At("s3://art/../hunter2"),
        At("s3://art", "https://key:hunter2@s3.example"), At("s3://art", "hunter2.example"),
        At("s3://art", "", "hunter2/"), AddressOf({.url = "s3://art", .secret_key = "hunter2"}),
        AddressOf({.url = "s3://art", .access_key = "a\nhunter2", .secret_key = "b"})}) {
    EXPECT_EQ(address.status().code(), absl::StatusCode::kInvalidArgument);
    EXPECT_THAT(address.status().ToString(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace keyreel
