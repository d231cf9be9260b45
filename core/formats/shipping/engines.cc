#include "core/formats/shipping/engines.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Godot's are those that its animation libraries and node names refuse, and the mark of its import hints.
constexpr absl::string_view kNotInGodot = "/:,[.\"%$";
// Unity makes files of clips, and paths of the states that are named after them.
constexpr absl::string_view kNotInUnity = "/.:*?\"<>|";
constexpr absl::string_view kNotInUnreal = "\"' ,/.:|&!~#(){}[]=;^%$`*?<>";

std::string Without(absl::string_view refused, std::string name) {
  absl::c_replace_if(
      name, [&](char character) { return absl::StrContains(refused, character); }, '_');
  return name;
}

// The length of a final -loop, _loop, -cycle or _cycle, which Godot 4 takes off the name.
size_t LoopSuffix(absl::string_view name) {
  for (const absl::string_view suffix : {"-loop", "_loop", "-cycle", "_cycle"}) {
    if (absl::EndsWithIgnoreCase(name, suffix)) return suffix.size();
  }
  return 0;
}

// Godot loops whatever starts or ends with loop or cycle, and skips what ends with noimp. It looks past a number.
std::string ForGodot(std::string name, bool loop) {
  if (loop) return LoopSuffix(name) > 0 ? name : name + "-loop";
  const std::string bare = name.substr(0, name.find_last_not_of("0123456789 _") + 1);
  if (absl::EndsWithIgnoreCase(bare, "loop") || absl::EndsWithIgnoreCase(bare, "cycle") ||
      absl::EndsWithIgnoreCase(bare, "noimp")) {
    name += "-once";
  }
  return absl::StartsWithIgnoreCase(name, "loop") || absl::StartsWithIgnoreCase(name, "cycle") ? "once-" + name : name;
}

}  // namespace

absl::StatusOr<Engine> ParseEngine(const std::string& word) {
  if (word.empty()) return Engine::kNone;
  if (absl::EqualsIgnoreCase(word, "godot")) return Engine::kGodot;
  if (absl::EqualsIgnoreCase(word, "unity")) return Engine::kUnity;
  if (absl::EqualsIgnoreCase(word, "unreal")) return Engine::kUnreal;
  return Invalid(Quoted(word), " is not an engine that Keyreel exports for. Give godot, unity or unreal.");
}

std::string AnimationName(Engine engine, std::string name, bool loop) {
  if (engine == Engine::kNone) return name;
  if (engine == Engine::kGodot) return ForGodot(Without(kNotInGodot, std::move(name)), loop);
  return Without(engine == Engine::kUnity ? kNotInUnity : kNotInUnreal, std::move(name));
}

std::string AnimationKey(Engine engine, const std::string& animation) {
  return NameKey(animation.substr(0, animation.size() - (engine == Engine::kGodot ? LoopSuffix(animation) : 0)));
}

}  // namespace keyreel
