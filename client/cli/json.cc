#include "client/cli/json.h"

#include "client/workflow/recipe.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"

namespace keyreel {
namespace {

Json RecipeToJson(const v1::Provenance& provenance) {
  if (!provenance.has_recipe()) return nullptr;
  const v1::Recipe& recipe = provenance.recipe();
  Json steps = Json::array();
  for (const v1::RecipeStep& step : recipe.steps()) steps.push_back(StepWords(step));
  return {{"take", recipe.take()},
          {"first_frame", recipe.first_frame()},
          {"last_frame", recipe.last_frame()},
          {"steps", std::move(steps)}};
}

}  // namespace

std::string TimeText(const google::protobuf::Timestamp& time) {
  return time.seconds() != 0 ? absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", FromMessage(time), absl::UTCTimeZone()) : "";
}

void PrintJson(Console& console, const Json& json) {
  std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  // JSON escapes only some of what a terminal obeys.
  if (Printable(text) != text) text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  console.PrintRaw(text + "\n");
}

Json ToJson(const v1::VersionInfo& info) {
  const v1::Provenance& provenance = info.provenance();
  return {{"id", info.id()},
          {"name", info.name()},
          {"digest", info.digest()},
          {"type", EnumWord(info.type())},
          {"version", info.version()},
          {"duration", info.duration()},
          {"skeleton", info.skeleton()},
          {"mesh", info.mesh()},
          {"author", provenance.author()},
          {"message", provenance.message()},
          {"create_time", TimeText(info.create_time())},
          {"expire_time", TimeText(info.expire_time())},
          {"source_path", provenance.source_path()},
          {"source_digest", provenance.source_digest()},
          {"source_kept", provenance.source_kept()},
          {"origin", provenance.origin()},
          {"import_options", ChosenToJson(provenance.import_options())},
          {"recipe", RecipeToJson(provenance)},
          {"store", info.store()}};
}

Json ToJson(const v1::Receipt& receipt) {
  Json json = ToJson(receipt.info());
  json["outcome"] = EnumWord(receipt.outcome());
  json["skeleton_name"] = receipt.skeleton_name();
  json["new_skeleton"] = receipt.new_skeleton();
  json["inherited"] = std::vector<std::string>(receipt.inherited().begin(), receipt.inherited().end());
  json["notes"] = std::vector<std::string>(receipt.notes().begin(), receipt.notes().end());
  return json;
}

Json ToJson(const RootMotion& motion) {
  const auto& [position, rotation, scale] = motion;
  return {{"position", {position.x, position.y, position.z}},
          {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
          {"scale", {scale.x, scale.y, scale.z}}};
}

}  // namespace keyreel
