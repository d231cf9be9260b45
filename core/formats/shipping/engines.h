// The engines that a character is exported for, and what each lets an animation be called.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace keyreel {

enum class Engine { kNone, kGodot, kUnity, kUnreal };

// An empty word is kNone.
absl::StatusOr<Engine> ParseEngine(const std::string& word);

// What a clip is called in the file. It depends on no other clip, so it stays as the folder grows.
std::string AnimationName(Engine engine, std::string name, bool loop);

// Equal for animations that the engine would take for one.
std::string AnimationKey(Engine engine, const std::string& animation);

}  // namespace keyreel
