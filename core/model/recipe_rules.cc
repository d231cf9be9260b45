#include "core/model/recipe_rules.h"

#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// It comes with each entry of a listing.
constexpr uint64_t kMaxRecipeBytes = uint64_t{128} << 10;

}  // namespace

absl::Status ValidateRecipe(const v1::Recipe& recipe) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(recipe.ByteSizeLong(), kMaxRecipeBytes, "the cut's recipe"));
  const absl::StatusOr<AssetId> take = ParseId(recipe.take());
  if (!take.ok() || take->kind != AssetId::Kind::kNumber || take->version == 0)
    return Invalid("the recipe's take is ", Quoted(recipe.take()), ". Give a version, such as keyreel://42@3.");
  if (recipe.last_frame() < recipe.first_frame()) {
    return Invalid("the recipe ends on frame ", recipe.last_frame(), ", before its start on frame ",
                   recipe.first_frame(), ". Swap them.");
  }
  for (const v1::RecipeStep& step : recipe.steps()) {
    if (!step.has_retarget() && step.edit().words().empty())
      return Invalid("a step of the recipe is empty. Give it an edit or a retarget.");
  }
  return absl::OkStatus();
}

}  // namespace keyreel
