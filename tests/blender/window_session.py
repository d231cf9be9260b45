"""Run by addon_session_test.py in a Blender with a window, where nothing waits and only real timers finish a job."""
import json
import os
import sys
import time
import traceback
import urllib.request

import bpy
from mathutils import Quaternion

URL, PICTURE = sys.argv[sys.argv.index("--") + 1:]
bpy.context.preferences.view.show_splash = False
bpy.ops.preferences.addon_enable(module="keyreel_blender")

from keyreel_blender import jobs, live, panel, state  # noqa: E402

WINDOW = bpy.context.window_manager.windows[0]


def ask(route, body=None):
    request = urllib.request.Request(URL + route, body and json.dumps(body).encode(), {"Keyreel-User": "colleague"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def until(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline, state.session.news
        yield


def press(operator, **options):
    operator("INVOKE_DEFAULT", **options)
    assert jobs.running, state.session.news
    yield from until(lambda: not jobs.running)


def open_panel(area, drawn):
    """A script cannot choose the sidebar's tab, so it turns the wheel over the tabs."""
    area.spaces[0].show_region_ui = True
    yield
    sidebar = next(region for region in area.regions if region.type == "UI")
    for _ in range(8):
        yield
        if drawn:
            return
        place = {"x": sidebar.x + sidebar.width - 8, "y": sidebar.y + sidebar.height - 30}
        WINDOW.event_simulate("MOUSEMOVE", "NOTHING", **place)
        WINDOW.event_simulate("WHEELDOWNMOUSE", "PRESS", ctrl=True, **place)
        yield
    raise AssertionError("the panel was not drawn")


def session():
    drawn = []
    panel.KEYREEL_PT_publish.append(lambda self, context: drawn.append(state.session.news))
    settings = bpy.context.preferences.addons["keyreel_blender"].preferences
    settings.server, settings.user = URL, "animator"
    bpy.data.batch_remove(list(bpy.data.objects))
    area = next(area for area in WINDOW.screen.areas if area.type == "VIEW_3D")
    yield from open_panel(area, drawn)
    operators = bpy.ops.keyreel
    yield from press(operators.connect)
    bpy.context.window_manager.keyreel.query = "walk"
    yield from press(operators.search)
    yield from press(operators.load, target="NEW")
    assert not state.session.news.failed, state.session.news
    yield from press(operators.go_live)
    route = "/v1/assets/" + live.stream.id.replace("/", "%2F")
    head = bpy.context.view_layer.objects.active.pose.bones["Head"]
    head.rotation_quaternion = Quaternion((0, 1, 0), 0.5)
    head.keyframe_insert("rotation_quaternion", frame=1)
    yield from until(lambda: ask(route)["info"]["version"] == 2)
    print(live.stream.id)

    # A constraint has the rig played through, which must not itself count as a change.
    head.constraints.new("COPY_ROTATION")
    sends, send = [], live.stream.send
    live.stream.send = lambda: sends.append(send())
    yield from until(lambda: sends and not jobs.running)
    updates = []
    bpy.app.handlers.depsgraph_update_post.append(lambda scene, graph: updates.extend(graph.updates))
    yield from range(5)
    assert not updates and live.stream._due > time.monotonic() + 60, updates
    head.constraints.remove(head.constraints[0])

    content = ask("/v1/assets/hero%2Fwalk/data?mesh=false")["content"]
    hips = next(it for it in content["clip"]["tracks"] if it["joint"] == "Hips" and "TRANSLATION" in it["channel"])
    hips["keys"]["values"][1] += 0.05
    ask("/v1/data", {"destination": {"publish": {"name": "hero/walk"}}, "content": content})
    bpy.context.window_manager.keyreel.message = "Look to the side"
    yield from press(operators.publish)
    assert state.session.news.choices == ("MERGE",), state.session.news
    view = area.spaces[0].region_3d
    view.view_location, view.view_distance = (0.25, 0.35, 0.9), 2.8
    yield from until(lambda: drawn[-1] is state.session.news)
    yield
    with bpy.context.temp_override(window=WINDOW, area=area):
        bpy.ops.screen.screenshot_area(filepath=PICTURE)
    operators.stop_live()
    yield from press(operators.publish, conflict="MERGE")
    assert not state.session.news.failed, state.session.news


def step(steps=session()):
    try:
        with bpy.context.temp_override(window=WINDOW):
            next(steps)
        return 0.1
    except StopIteration:
        status = 0
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)


bpy.app.timers.register(step, first_interval=0.2)
