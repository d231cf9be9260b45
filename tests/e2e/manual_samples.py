"""The files and the library that the manual's examples speak of, made from the mannequin and generated takes."""
from open_cloud_mock import KEY
from roblox_test import cframe, item, model, wag
from takes import NECKLESS, figure, marker, stage, take

COLLADA = """<COLLADA version="1.4.1">
<library_animations><animation>
  <source id="t"><float_array id="ta" count="2">0 1</float_array><technique_common>
    <accessor source="#ta" count="2"><param name="TIME" type="float"/></accessor></technique_common></source>
  <sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#t"/></sampler>
  <channel source="#s" target="hips/place.X"/>
</animation></library_animations>
<library_visual_scenes><visual_scene id="scene">
  <node id="hips" name="Hips" type="JOINT"><translate sid="place">0 1 0</translate></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>"""
LIBRARY = """
upload walk.keyreel --name hero/character
mv hero/skeletons/character hero/skeletons/hero
mv hero/character hero/walk
set hero/walk meta_data.pass=second
set hero/walk meta_data.pass=third
set hero/walk meta_data.pass=fourth
label hero/walk@2 approved
fork hero/walk hero/walk-old
edit hero/walk retime speed=2 --name hero/run
set hero/run additive_anim_type=local_space --name hero/lean
create blend-space-1d hero/walk hero/run --name hero/gait
create animation-blueprint hero/walk hero/run --name hero/graph
fork hero/walk hero/moves/walk
label hero/moves approved
upload troll.glb --name troll/character
upload take.bvh --name troll/wait
upload walk.keyreel --name giant/giant
"""


def dragon():
    """A rig for the clip that wag() gives."""
    origin = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]
    joint = item("Motor6D", "TailJoint", '<Ref name="Part0">HumanoidRootPart</Ref><Ref name="Part1">Tail</Ref>' +
                 cframe("C0", origin) + cframe("C1", origin))
    return model(item("Model", "Dragon", "", item("Part", "HumanoidRootPart", cframe("CFrame", origin)) +
                      item("Part", "Tail", cframe("CFrame", origin), joint)))


def make_files(test):
    """Writes into the folder of `test`, a ProgramTest."""
    for folder in ("downloads/locomotion", "downloads/combat", "saves", "backups", "srv"):
        (test.folder / folder).mkdir(parents=True)
    test.run_program("keyreel-mannequin", "walk.keyreel")
    for file in ("walk.glb", "walk.fbx", "walk.bvh"):
        test.keyreel("convert", "walk.keyreel", "-o", file)
    test.keyreel("edit", "walk.keyreel", "trim", "to=0", "-o", "hero.fbx")
    for speed, move in enumerate(("locomotion/walk", "locomotion/run", "combat/jab"), 1):
        test.keyreel("edit", "walk.keyreel", "retime", f"speed={speed}", "--no-mesh", "-o", f"downloads/{move}.fbx")
    for file in ("wave.rbxm", "saves/wave.rbxm", "edited.glb"):
        test.keyreel("retarget", "walk.keyreel", "--to", "r15", "-o", file)
    test.keyreel("convert", test.write("troll.bvh", take(2)), "-o", "troll.glb")
    test.write("take.bvh", take(91))
    test.write("source/rig.bvh", take(2))
    test.write("source/rig2.bvh", take(2, body=NECKLESS, names={"Hips": "Pelvis"}))
    test.write("source/day1.bvh", stage([figure("Ada:"), marker("Marker1"), figure("Bo:", speed=-1)], 241))
    test.write("roar.rbxm", model(wag()))
    test.write("dragon.rbxm", dragon())
    test.write(".config/keyreel/roblox-key", KEY)
    test.write("walk.dae", COLLADA)


def make_library(test):
    """Fills the server of `test` for the reference pages. The guides start from an empty one."""
    for command in LIBRARY.strip().splitlines():
        test.keyreel(*command.split())
