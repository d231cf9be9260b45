#include "client/editor/document/autosave.h"

#include <filesystem>

#include "core/platform/process.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

namespace fs = std::filesystem;

using Autosaves = EditorTest;

void ExpectTheKeptWork(const fs::path& folder) {
  SCOPED_TRACE(folder.string());
  const DocumentState state = Must(RecoverWork(QString::fromStdString(folder.string())));
  ASSERT_TRUE(state.origin->info);
  EXPECT_EQ(state.origin->info.value_or(v1::VersionInfo()).name(), "hero/wave");
  EXPECT_EQ(state.origin->base->clip->timecode, "");
  EXPECT_EQ(state.bundle->clip->timecode, "01:00:00:00");
  EXPECT_FALSE(state.bundle->clip->tracks.empty());
  EXPECT_EQ(state.pose.at("Arm").translation, glm::vec3(1, 2, 3));
  EXPECT_EQ(state.import.unit(), 0.0254);
}

TEST_F(Autosaves, KeptWorkIsRecovered) {
  OpenStored(WaveBundle());
  DocumentState state = document().state();
  Bundle bundle = *state.bundle;
  bundle.clip->timecode = "01:00:00:00";
  state.bundle = Share(std::move(bundle));
  state.pose["Arm"].translation = {1, 2, 3};
  state.import.set_unit(0.0254);
  AssetDocument edited;
  edited.Open(state);
  Must(Autosave(edited).Keep());
  const fs::path folder = FindLeftWork().at(0).folder.toStdString();
  ExpectTheKeptWork(folder);
  // For tests/release/record.py.
  if (const std::string copy = EnvironmentVariable("KEYREEL_RECORD_AUTOSAVE"); !copy.empty()) fs::copy(folder, copy);
  DiscardWork(QString::fromStdString(folder.string()));
}

TEST_F(Autosaves, ThoseOfEveryReleaseAreRecovered) {
  int releases = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(SourceDirectory() / "tests/release")) {
    if (!fs::exists(entry.path() / "answers.json")) continue;
    ExpectTheKeptWork(entry.path() / "autosave");
    ++releases;
  }
  EXPECT_GT(releases, 0);
}

}  // namespace
}  // namespace keyreel::editor
