// The editor's costs, each at a small and a large size. docs/reference/benchmarks.md gives the figures.
#include <QTest>
#include <map>

#include <benchmark/benchmark.h>
#include <malloc.h>

#include "client/editor/panels/asset_editor.h"
#include "client/editor/panels/library/asset_browser.h"
#include "tests/bench/library_fixture.h"
#include "tests/editor/display.h"
#include "tests/support/matchers.h"

namespace keyreel::editor {
namespace {

constexpr int kJoints = 100;
const std::string kJoint = Sway(2, 2, 1).skeleton.joints[1].name;

// A capture of that many minutes, open in a workspace.
struct Take {
  explicit Take(int64_t minutes) {
    const auto keys =
        static_cast<size_t>(static_cast<double>(minutes) * 60 * Sway(2, 2, 1).clip->frame_rate.PerSecond());
    workspace.document.Open(StateOf({"take", Share(Sway(kJoints, keys + 1, 1))}));
  }

  Connection connection;
  Workspace workspace{connection};
};

void RepaintTimeline(benchmark::State& state, bool curves, bool selected) {
  Take take(state.range(0));
  AssetEditor editor(take.workspace);
  AssetDocument& document = take.workspace.document;
  // As it is opened, the editor saw no change.
  document.Open(document.state());
  document.Select({.joint = kJoint});
  if (selected) {
    KeySet keys;
    for (const auto& [target, track] : document.clip()->tracks) AddKeys({target}, {0, track->size()}, keys);
    document.Select({.joint = kJoint, .keys = keys});
  }
  if (curves) editor.findChild<QAction*>("Curve Editor")->trigger();
  editor.resize(1200, 400);
  editor.show();
  if (!QTest::qWaitForWindowExposed(&editor)) state.SkipWithError("the window did not appear");
  QImage picture(editor.size(), QImage::Format_RGB32);
  editor.render(&picture);
  for ([[maybe_unused]] const auto iteration : state) editor.render(&picture);
  state.counters["keys"] = static_cast<double>(document.clip()->tracks.begin()->second->size());
}

double HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// One key of one track is changed, and every step is kept.
void UndoStep(benchmark::State& state) {
  Take take(state.range(0));
  AssetDocument& document = take.workspace.document;
  const KeySet key{{TrackId{{kJoint, v1::CHANNEL_ROTATION}}, {{5, 6}}}};
  const double before = HeapBytes();
  for ([[maybe_unused]] const auto iteration : state) {
    Must(document.EditKeys(
        "Edit", ChangeKeys(*document.clip(), document.skeleton(), key, [](LooseKey& it) { it.value[0] += 0.01F; })));
  }
  state.counters["step_bytes"] = (HeapBytes() - before) / static_cast<double>(state.iterations());
  state.counters["clip_bytes"] = static_cast<double>(DecodedBytes(*document.clip()));
}

// From making the panel until its first rows are painted.
void OpenBrowser(benchmark::State& state) {
  static std::map<int64_t, std::unique_ptr<FilledLibrary>> libraries;
  std::unique_ptr<FilledLibrary>& library = libraries[state.range(0)];
  if (!library) library = std::make_unique<FilledLibrary>(state.range(0), 1000, 31, 16 << 10);
  Connection connection;
  connection.Connect({.server = library->Serve()});
  Renderer renderer;
  const auto wait = [](const std::function<bool()>& done) {
    while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  };
  wait([&] { return connection.state() == Connection::State::kOnline; });
  for ([[maybe_unused]] const auto iteration : state) {
    Workspace workspace(connection);
    AssetBrowser browser(workspace, renderer);
    browser.resize(400, 500);
    browser.show();
    wait([&] { return browser.view().list().rowCount() > 0; });
    benchmark::DoNotOptimize(browser.grab());
  }
  wait([] { return !Jobs::AnyBusy(); });
}

void Minutes(benchmark::internal::Benchmark* it) { it->Arg(1)->Arg(10)->UseRealTime()->Unit(benchmark::kMillisecond); }
BENCHMARK_CAPTURE(RepaintTimeline, dope_sheet, false, false)->Apply(Minutes);
BENCHMARK_CAPTURE(RepaintTimeline, all_selected, false, true)->Apply(Minutes);
BENCHMARK_CAPTURE(RepaintTimeline, curves, true, false)->Apply(Minutes);
BENCHMARK(UndoStep)->Apply(Minutes)->Iterations(50);
BENCHMARK(OpenBrowser)->Arg(1000)->Arg(100000)->UseRealTime()->Unit(benchmark::kMillisecond)->Iterations(50);

}  // namespace
}  // namespace keyreel::editor

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const keyreel::editor::Display display;
  benchmark::RunSpecifiedBenchmarks();
}
