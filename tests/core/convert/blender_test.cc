// Skin weights, bind matrices and morphs of real files, against the meshes that Blender deforms.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "absl/strings/str_format.h"
#include "core/platform/child_process.h"
#include "tests/core/convert/fixtures.h"

namespace keyreel {
namespace {

using Points = std::vector<glm::dvec3>;

// The two number their vertices differently, so each is matched with the nearest of the other's.
double FarthestStray(const Points& from, const Points& to) {
  double farthest = 0;
  for (const glm::dvec3& a : from) {
    double nearest = HUGE_VAL;
    for (size_t at = 0; at < to.size() && nearest > farthest; ++at) {
      const glm::dvec3& b = to[at];
      nearest = std::min(nearest, (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
    }
    farthest = std::max(farthest, nearest);
  }
  return std::sqrt(farthest);
}

double SizeOf(const Points& points) {
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const glm::dvec3& point : points) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  return glm::distance(low, high);
}

struct RealFile {
  std::string name;
  // Of its first clip. Blender joins keys with straight lines, so these are frames at which it has the true pose.
  std::vector<int> frames;
};

void PrintTo(const RealFile& file, std::ostream* out) { *out << file.name; }

class BlenderTest : public ConvertTest, public testing::WithParamInterface<RealFile> {};

TEST_P(BlenderTest, DeformsEachVertexAsBlenderDoes) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "there is no corpus";
  if (!std::filesystem::exists(KEYREEL_BLENDER_PROGRAM)) GTEST_SKIP() << "Blender is not installed";
  const std::filesystem::path file = CorpusDirectory() / GetParam().name;
  const Document document = Must(ReadDocument(file, options_, warnings_));
  const Clip& clip = document.clips.at(0);
  std::vector<std::string> arguments = {"HOME=" + folder_.path().string(),
                                        "PATH=/usr/bin:/bin",
                                        KEYREEL_BLENDER_PROGRAM,
                                        "-b",
                                        "--factory-startup",
                                        "--python-exit-code",
                                        "1",
                                        "-P",
                                        KEYREEL_BLENDER_SCRIPT,
                                        "--",
                                        file,
                                        folder_ / "vertices"};
  for (const int frame : GetParam().frames) {
    arguments.push_back(absl::StrFormat("%.9f", clip.frame_rate.Seconds(clip.first_frame + frame)));
  }
  const ChildResult blender = Must(RunChild("/usr/bin/env", arguments, {absl::Minutes(4), uint64_t{1} << 40}));
  ASSERT_EQ(blender.code, 0) << blender.messages;
  if (std::filesystem::is_empty(folder_ / "vertices")) GTEST_SKIP() << "this Blender does not read Collada";
  std::ifstream lines(folder_ / "vertices");
  for (const int frame : GetParam().frames) {
    std::string line;
    ASSERT_TRUE(std::getline(lines, line));
    Points theirs;
    std::istringstream numbers(line);
    for (glm::dvec3 point; numbers >> point.x >> point.y >> point.z;) theirs.push_back(point);
    const Points ours = VerticesAt(document, clip.frame_rate.Seconds(frame));
    const double error = std::max(FarthestStray(ours, theirs), FarthestStray(theirs, ours));
    std::cout << GetParam().name << " at frame " << frame << ": " << 1000 * error << " mm in " << SizeOf(theirs)
              << " m\n";
    EXPECT_LT(error, 1e-4 * SizeOf(theirs)) << "frame " << frame;
  }
}

INSTANTIATE_TEST_SUITE_P(Corpus, BlenderTest,
                         testing::Values(RealFile{"collada/CesiumMan.dae", {0, 11, 30}},
                                         RealFile{"collada/library_animation_clips.dae", {0, 7, 12}},
                                         RealFile{"fbx/blender440_shape_weight_anim_7400_binary.fbx", {0, 7, 12}},
                                         RealFile{"fbx/blender_279_sausage_7400_binary.fbx", {0, 1}},
                                         RealFile{"fbx/huesitos.fbx", {0, 7, 12}},
                                         RealFile{"fbx/max_transformed_skin_7500_binary.fbx", {0, 24}},
                                         RealFile{"fbx/maya_blend_shape_cube_7700_binary.fbx", {0, 89}},
                                         RealFile{"fbx/maya_dq_weights_7500_binary.fbx", {0, 23}},
                                         RealFile{"fbx/maya_game_sausage_7500_binary_combined.fbx", {0, 7, 12}},
                                         RealFile{"fbx/maya_kenney_character_7700_binary.fbx", {0, 7, 12}},
                                         RealFile{"fbx/ozz_robot.fbx", {0, 7, 12}}),
                         [](const auto& it) { return std::filesystem::path(it.param.name).stem().string(); });

}  // namespace
}  // namespace keyreel
