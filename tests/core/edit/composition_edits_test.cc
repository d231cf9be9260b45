#include "core/edit/composition_edits.h"

#include <random>

#include "core/edit/graph_edits.h"
#include "core/edit/segment_edits.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class CompositionEdits : public testing::Test {
 protected:
  // Clips a, b and c last 1, 2 and 3 seconds.
  void Start(const std::string& text) {
    bundle_ = Composed(text, {{"a", Ramp(0, 1, 1)}, {"b", Ramp(0, 1, 2)}, {"c", Ramp(0, 1, 3)}});
    asset_ = *bundle_.composition;
  }

  const Dependencies& known() const { return bundle_.dependencies; }
  absl::Status Check() const {
    return Validate(Bundle{bundle_.skeleton, nullptr, {}, std::make_shared<v1::Composition>(asset_), known()});
  }

  // Each segment's start and end.
  void ExpectAt(const std::vector<double>& expected) {
    EXPECT_OK(Check());
    std::vector<double> edges;
    for (const PlacedSegment& it : Must(PlaceSegments(SegmentsOf(asset_, 0), known())))
      edges.insert(edges.end(), {it.begin, it.end()});
    EXPECT_THAT(edges, Pointwise(DoubleNear(1e-9), expected));
  }

  Bundle bundle_;
  v1::Composition asset_;
};

constexpr char kThree[] = "segments { clip $a } segments { clip $b } segments { clip $c }";

TEST_F(CompositionEdits, ACompositesSegmentsOnlyChangePlaces) {
  Start(std::string("composite { ") + kThree + " }");
  EXPECT_EQ(Must(MoveSegment(0, 0, 0.7, known(), asset_)), 0);
  EXPECT_EQ(Must(MoveSegment(0, 0, 1.2, known(), asset_)), 1);
  ExpectAt({0, 2, 2, 3, 3, 6});
}

TEST_F(CompositionEdits, AMontagesSectionsFollowTheirSegments) {
  Start(std::string("montage { slots { ") + kThree +
        " } sections { name: 'one' segment: 0 next: 'two' } sections { name: 'two' segment: 1 next: 'three' }"
        " sections { name: 'three' segment: 2 } }");
  Must(MoveSegment(0, 2, 4, known(), asset_));
  ExpectAt({0, 1, 1, 3, 4, 7});
  EXPECT_EQ(Must(MoveSegment(0, 2, 0, known(), asset_)), 0);
  ExpectAt({0, 3, 3, 4, 4, 6});
  EXPECT_EQ(asset_.montage().sections(2).segment(), 0);
  Must(RemovePart("montage.slots.0.segments.2", known(), asset_));
  ExpectAt({0, 3, 3, 4});
  ASSERT_EQ(asset_.montage().sections_size(), 2);
  EXPECT_EQ(asset_.montage().sections(0).next(), "three");
}

TEST_F(CompositionEdits, InAShotAnOverlapIsACrossfadeAndATrimLeavesTheRestInPlace) {
  Start(std::string("shot { characters { name: 'x' linked $a ") + kThree + " } }");
  Must(MoveSegment(0, 2, 2.5, known(), asset_));
  EXPECT_EQ(SegmentsOf(asset_, 0)[2].crossfade(), 0.5);
  Must(StretchSegment(0, 1, Stretch::kTrimStart, 1.5, known(), asset_));
  ExpectAt({0, 1, 1.5, 3, 2.5, 5.5});
  EXPECT_EQ(SegmentsOf(asset_, 0)[1].start(), 0.5);
}

TEST_F(CompositionEdits, AnEndTrimsLoopsOrRetimesAlsoBackwards) {
  Start("composite { segments { clip $b rate: -2 } }");
  Must(StretchSegment(0, 0, Stretch::kTrimEnd, 0.75, known(), asset_));
  EXPECT_EQ(SegmentsOf(asset_, 0)[0].start(), 0.5);
  Must(StretchSegment(0, 0, Stretch::kLoop, 2.3, known(), asset_));
  ExpectAt({0, 2.25});
  Must(StretchSegment(0, 0, Stretch::kRetime, 4.5, known(), asset_));
  EXPECT_EQ(SegmentsOf(asset_, 0)[0].rate(), -1);
}

TEST_F(CompositionEdits, NoDragMakesATrackInvalid) {
  std::mt19937 random(8);
  for (const char* around :
       {"composite { %s }", "montage { slots { %s } }", "shot { characters { name: 'x' linked $a %s } }"}) {
    Start(std::string(around).replace(std::string(around).find("%s"), 2, kThree));
    for (int step = 0; step < 300; ++step) {
      const int index = static_cast<int>(random() % 3);
      const double seconds = std::uniform_real_distribution<double>(-1, 9)(random);
      const auto how = static_cast<int>(random() % 6);
      Must(how > 3 ? MoveSegment(0, index, seconds, known(), asset_).status()
                   : StretchSegment(0, index, static_cast<Stretch>(how), seconds, known(), asset_));
      ASSERT_EQ(Check(), absl::OkStatus()) << asset_.DebugString();
    }
  }
}

constexpr char kGraph[] =
    "blueprint { parameters { name: 'go' } nodes { name: 'a' player { asset $a } } nodes { name: 'b' player { asset $b "
    "} }"
    " nodes { name: 'm' state_machine { states { name: 's' node: 'a' } states { name: 't' node: 'b' }"
    " transitions { from: 's' to: 't' rule { parameter: 'go' } } } } nodes { name: 'top' slot { input: 'm' } } output: "
    "'top' }";

TEST_F(CompositionEdits, ARenameReachesEveryMention) {
  Start(kGraph);
  v1::Blueprint& graph = *asset_.mutable_blueprint();
  graph.mutable_parameters(0)->set_name("run");
  graph.mutable_nodes(1)->set_name("second");
  graph.mutable_nodes(3)->set_name("last");
  graph.mutable_nodes(2)->mutable_state_machine()->mutable_states(0)->set_name("idle");
  FollowRenames(*bundle_.composition, asset_);
  EXPECT_OK(Check());
  EXPECT_EQ(graph.nodes(2).state_machine().transitions(0).from(), "idle");
}

TEST_F(CompositionEdits, ARenamedParameterStillDrivesTheAxisOfItsOldName) {
  NamedParts parts{{"a", Ramp(0, 1)}};
  parts["space"] = Composed("blend_space { axes { name: 'x' } samples { clip $a } }", parts);
  const Bundle graph =
      Composed("blueprint { parameters { name: 'x' } nodes { name: 'n' player { asset $space } } output: 'n' }", parts);
  v1::Blueprint renamed = graph.composition->blueprint();
  renamed.mutable_parameters(0)->set_name("speed");
  KeepImplicitInputs(graph.composition->blueprint(), graph.dependencies, renamed);
  ASSERT_EQ(renamed.nodes(0).player().inputs_size(), 1);
  EXPECT_EQ(renamed.nodes(0).player().inputs(0).ShortDebugString(), R"(name: "x" value: "speed")");
}

TEST_F(CompositionEdits, RemovingANodeClosesTheGapUnlessNothingCouldFillIt) {
  Start(kGraph);
  EXPECT_ERROR(RemovePart("blueprint.nodes.1", known(), asset_), kInvalidArgument, "it feeds \"m\"");
  Must(RemovePart("blueprint.nodes.2.state_machine.states.1", known(), asset_));
  EXPECT_OK(Check());
  Must(RemovePart("blueprint.nodes.2", known(), asset_));
  EXPECT_EQ(asset_.blueprint().nodes(2).slot().input(), "a");
  EXPECT_OK(Check());
}

TEST_F(CompositionEdits, EveryNewNodeIsValidAtOnce) {
  Start(kGraph);
  for (const auto kind : {v1::Node::kBlend, v1::Node::kLayer, v1::Node::kSlot, v1::Node::kStateMachine}) {
    AddNode(kind, "a", "b", {}, bundle_.skeleton, *asset_.mutable_blueprint());
    EXPECT_OK(Check());
  }
  EXPECT_EQ(asset_.blueprint().nodes().rbegin()->name(), "a 5");
}

}  // namespace
}  // namespace keyreel
