#include <cstdlib>

#include "absl/strings/str_replace.h"
#include "core/formats/assimp/exchange.h"
#include "core/formats/selection.h"
#include "tests/core/convert/fixtures.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Left-handed. Over one second Arm turns so that its +X points along +Y; the keys hold that turn's conjugate.
const std::string kDirectX = R"(xof 0303txt 0032
AnimTicksPerSecond { 4800; }
Frame Arm {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 1;; }
  Frame Hand {
    FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1;; }
    Mesh { 3; 0;0;0;, 1;0;0;, 0;0;1;; 1; 3;0, 1, 2;; }
  }
}
AnimationSet Wave {
  Animation {
    { Arm }
    AnimationKey { 0; 2; 4800;4;1, 0, 0, 0;;, 9600;4;0.70710678, 0, 0, -0.70710678;;; }
  }
}
)";

// Z up. An MD5 rotation leaves out its w, which is negative.
const std::string kMd5Anim = R"(MD5Version 10
commandline ""
numFrames 2
numJoints 2
frameRate 60
numAnimatedComponents 2
hierarchy {
	"Arm"	-1 36 0
	"Hand"	0 0 0
}
bounds {
	( 0 0 0 ) ( 1 1 1 )
	( 0 0 0 ) ( 1 1 1 )
}
baseframe {
	( 0 0 0 ) ( 0 0 0 )
	( 1 0 0 ) ( 0 0 0 )
}
frame 0 {
	0 0
}
frame 1 {
	2 -0.70710678
}
)";

const std::string kMd5Mesh = R"(MD5Version 10
commandline ""
numJoints 2
numMeshes 1
joints {
	"Arm"	-1 ( 0 0 0 ) ( 0 0 0 )
	"Hand"	0 ( 1 0 0 ) ( 0 0 0 )
}
mesh {
	shader ""
	numverts 3
	vert 0 ( 0 0 ) 0 1
	vert 1 ( 1 0 ) 1 1
	vert 2 ( 0 1 ) 2 1
	numtris 1
	tri 0 0 1 2
	numweights 3
	weight 0 0 1 ( 0 0 0 )
	weight 1 1 1 ( 1 0 0 )
	weight 2 1 1 ( 0 0 3 )
}
)";

// Z up. Angles are radians about X, then Y, then Z.
const std::string kSmd = R"(version 1
nodes
0 "Arm" -1
1 "Hand" 0
end
skeleton
time 0
0 0 0 0 0 0 0
1 0 1 0 0 0 0
time 30
0 0 0 2 1.5707963 1.5707963 0
1 0 1 0 0 0 0
time 60
0 0 0 2 0 0.5235988 1.5707963
1 1 0 0 0 0 0
end
)";

const std::string kSmdTriangle = R"(triangles
skin.png
0 0 0 0 0 0 1 0 0
1 0 2 0 0 0 1 1 0
0 0 1 1 0 0 1 0 1 2 0 0.5 1 0.5
end
)";

using OtherFormatsTest = ConvertTest;

TEST_F(OtherFormatsTest, ReadsDirectXRightHandedAndInSeconds) {
  const Document document = Must(Read("take.x", kDirectX));
  ASSERT_EQ(document.clips.size(), 1);
  EXPECT_EQ(document.clips[0].name, "Wave");
  EXPECT_EQ(document.clips[0].length, 1);
  EXPECT_THAT(JointAt(document, "Arm", 0.5).rotation, IsTurned(45, kZ));
  EXPECT_THAT(VerticesAt(document, 1), UnorderedElementsAre(IsAt(0, 1, -2), IsAt(0, 2, -2), IsAt(0, 1, -3)));
}

TEST_F(OtherFormatsTest, PlaysAnMd5AnimationOnItsMeshWithYUp) {
  Document document = Must(Read("take.md5anim", kMd5Anim));
  EXPECT_THAT(JointNames(document), ElementsAre("Arm", "Hand"));
  EXPECT_EQ(document.mesh, nullptr);
  EXPECT_EQ(document.clips.at(0).frame_rate, (FrameRate{60, 1}));
  EXPECT_THAT(JointAt(document, "Hand", 1.0 / 60).position, IsAt(0, 2, -1));
  Must(BindDocument(document, Must(OnlyBundle(Must(Read("hero.md5mesh", kMd5Mesh)))), warnings_));
  EXPECT_THAT(VerticesAt(document, 1.0 / 60), UnorderedElementsAre(IsAt(0, 2, 0), IsAt(0, 2, -2), IsAt(0, 5, -1)));
}

TEST_F(OtherFormatsTest, ReadsSmdWithYUpAndSaysThatItAssumesItsRate) {
  const Document document = Must(Read("take.smd", kSmd));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("30 frames a second")));
  EXPECT_EQ(document.mesh, nullptr);
  EXPECT_EQ(document.clips.at(0).length, 2);
  EXPECT_THAT(JointAt(document, "Hand", 1).position, IsAt(1, 2, 0));
  EXPECT_THAT(JointAt(document, "Hand", 2).position, IsAt(0, 1.5, -0.8660254));
  folder_.Write("skin.png", kPng);
  const Document skinned = Must(Read("hero.smd", kSmd + kSmdTriangle));
  EXPECT_THAT(VerticesAt(skinned, 1), UnorderedElementsAre(IsAt(0, 2, 0), IsAt(2, 2, 0), IsAt(1, 2, 1)));
  EXPECT_EQ(skinned.mesh->data().images_size(), 1);
}

TEST_F(OtherFormatsTest, ReadsEachWithABomAndCrlfAndRefusesItCutShort) {
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"a.X", kDirectX}, {"a.MD5ANIM", kMd5Anim}, {"a.md5mesh", kMd5Mesh}, {"a.SMD", kSmd}}) {
    const Bundle clean = Must(OnlyBundle(Must(Read(name, text))));
    const std::string saved = "\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}});
    EXPECT_EQ(Difference(Must(OnlyBundle(Must(Read(name, saved)))), clean), "") << name;
    for (const size_t length : {size_t{40}, text.size() / 2, text.size() - 20}) {
      EXPECT_ERROR(Read(name, text.substr(0, length)), kInvalidArgument, name) << length;
    }
  }
  EXPECT_ERROR(Read("a.md5anim", kMd5Anim.substr(0, kMd5Anim.find("frame 1"))), kInvalidArgument, "cut short");
}

TEST_F(OtherFormatsTest, AreNotWritten) {
  EXPECT_ERROR(CheckWritable("take.dae"), kInvalidArgument, "reads .dae files, but does not write them");
  EXPECT_ERROR(WriteDocument(folder_ / "take.x", ToDocument(WaveBundle()), {}, warnings_), kInvalidArgument,
               "does not write");
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

class ChildFailureTest : public ConvertTest {
 protected:
  // Reads a good file with a script in the place of keyreel-convert.
  absl::StatusOr<Document> ReadWith(const std::string& script) {
    const fs::path program = folder_.Write("stand-in", "#!/bin/sh\n" + script);
    fs::permissions(program, fs::perms::owner_all);
    setenv("KEYREEL_CONVERT", program.c_str(), 1);
    return Read("take.smd", kSmd);
  }
};

TEST_F(ChildFailureTest, ACrashIsAnErrorWithTheFileAndItsLastWords) {
  EXPECT_ERROR(ReadWith("echo Assertion failed >&2; kill -ABRT $$"), kInvalidArgument,
               "take.smd: Assimp crashed on it (signal 6: Assertion failed)");
}

TEST_F(ChildFailureTest, ATimeoutNamesTheCap) {
  setenv("KEYREEL_CONVERT_SECONDS", "0.1", 1);
  EXPECT_ERROR(ReadWith("exec sleep 100"), kResourceExhausted, "stopped after 0.1 s");
  setenv("KEYREEL_CONVERT_SECONDS", "soon", 1);
  EXPECT_ERROR(Read("take.smd", kSmd), kInvalidArgument, "KEYREEL_CONVERT_SECONDS is \"soon\"");
}

TEST_F(ChildFailureTest, AMemoryOverrunNamesTheCap) {
  setenv("KEYREEL_CONVERT_MEMORY", "128MiB", 1);
  EXPECT_OK(Read("take.x", kDirectX));
  EXPECT_ERROR(Read("take.x", absl::StrReplaceAll(kDirectX, {{"Mesh { 3;", "Mesh { 100000000;"}})), kResourceExhausted,
               "raise KEYREEL_CONVERT_MEMORY");
}

TEST_F(ChildFailureTest, AMissingProgramIsNotTakenForAMissingFile) {
  setenv("KEYREEL_CONVERT", (folder_ / "absent").c_str(), 1);
  EXPECT_ERROR(Read("take.smd", kSmd), kFailedPrecondition, "Install keyreel-convert");
}

TEST_F(ChildFailureTest, ADamagedResultIsRefusedAndItsFolderRemoved) {
  EXPECT_ERROR(ReadWith("echo nonsense and more of it >\"$4\""), kDataLoss, "damaged result");
  const absl::Status failed = ReadWith("printf '<%s>' \"$2\"; exit 1").status();
  const std::string message(failed.message());
  const fs::path input = message.substr(message.find('<') + 1, message.find('>') - message.find('<') - 1);
  EXPECT_EQ(input.filename(), "input");
  EXPECT_FALSE(fs::exists(input.parent_path()));
}

TEST(ConvertResult, IsRefusedWhereverItIsCut) {
  MemoryBytes result;
  Must(assimp::WriteResult(ToDocument(WaveBundle()), {"a warning"}, result));
  Warnings warnings;
  for (size_t length = 0; length < result.size(); ++length) {
    EXPECT_ERROR(assimp::ReadResult(result.bytes().substr(0, length), warnings), kDataLoss, "damaged");
  }
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(Difference(Must(OnlyBundle(Must(assimp::ReadResult(result.bytes(), warnings)))), WaveBundle()), "");
  EXPECT_THAT(warnings, ElementsAre("a warning"));
}

}  // namespace
}  // namespace keyreel
