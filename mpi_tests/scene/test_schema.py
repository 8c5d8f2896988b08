"""The scene's JSON Schema and the page of keys, against the parser."""
import copy
import json
import subprocess
import sys

import jsonschema
import pytest

from manual import read_yaml
from program import ROOT, TALUS, call
from scenes import block, cuboid, grains, joint, plane, sphere, world

SCHEMA = json.loads((ROOT / "docs/scene.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def test_the_shipped_schema_and_the_page_of_keys_are_those_of_the_program(tmp_path):
    """If this fails, run tools/scene_reference.py."""
    subprocess.run([sys.executable, ROOT / "tools/scene_reference.py", "-o", tmp_path, "--talus", TALUS], check=True)
    for name in "scene.schema.json", "keys.md":
        assert (tmp_path / name).read_text() == (ROOT / "docs" / name).read_text()
    VALIDATOR.check_schema(SCHEMA)


def test_every_shipped_and_every_stored_scene_is_valid():
    scenes = [*(ROOT / "configs").rglob("*.yaml"), *(ROOT / "mpi_tests/data").glob("format-*/scene.yaml")]
    assert len(scenes) > 25
    for scene in (read_yaml(path.read_text()) for path in scenes):
        # A branch inherits keys that the schema requires.
        if "from" not in scene:
            VALIDATOR.validate(scene)


def test_the_schema_takes_its_own_key_and_sections_with_nothing_in_them():
    VALIDATOR.validate({"$schema": "scene.schema.json", "time": {"step": 1, "end": 1}, "output": None, "events": None})


def machine():
    return json.loads(json.dumps(world(
        plane(), sphere("ball", 0.5, (0, 0, 3)), block("belt", (1, 1, 1), (3, 0, 1), drive={"velocity": [1, 0, 0]}),
        step=0.01, steps=0,
        joints=[joint("pin", "revolute", "ball", "world", point=(0, 0, 3), axis=(0, 0, 1), spring={"stiffness": 1})],
        particles=[grains(2, {"uniform": [0.1, 0.2]}, cuboid((0, 0, 0), (2, 2, 2)))], solver={}, checkpoint={}, tiles={},
        domain={"min": [-9, -9, -9], "max": [9, 9, 9]}, events=[{"name": "start", "at": 1}])))


def holder_of(scene, path):
    for part in path:
        scene = scene[int(part) if isinstance(scene, list) else part]
    return scene


@pytest.mark.parametrize("key, value", [
    ("gravty", [0, 0, 1]), ("time.step", 0), ("time", {"step": 1}), ("gravity", [0, 1]), ("seed", 1.5),
    ("materials.rock.restitution", 1.1), ("bodies.1.shape.height", 1), ("bodies.1.shape.type", "cone"),
    ("bodies.1.shape", {"type": "compound", "parts": [{"shape": {"type": "box"}}]}), ("bodies.1.free", ["w"]),
    ("bodies.2.drive.velocity", {"sine": {"amplitude": [1, 0, 0]}}), ("particles.0.shape", {"type": "box", "radius": 1}),
    ("particles.0.shape.radius.by", "volume"), ("joints.0.type", "hinge"), ("solver.omega", 1),
    ("solver", {"type": "jacobi", "omega": 3}), ("solver.type", "psor"), ("events.0.when", "ready")])
def test_the_schema_and_the_parser_refuse_the_same_mistake(lab, key, value):
    scene, (*path, last) = machine(), key.split(".")
    holder_of(scene, path)[last] = value
    assert not VALIDATOR.is_valid(scene)
    call("check", lab.write(scene), status=2)


def test_stating_the_documented_defaults_changes_nothing(lab):
    plain = machine()
    stated = copy.deepcopy(plain)
    places = {"output": "output", "checkpoint": "checkpoint", "tiles": "tiles", "solver": "solver", "domain": "domain",
              "material": "materials.rock", "body": "bodies.1", "joint": "joints.0", "spring": "joints.0.spring",
              "event": "events.0", "particle-entry": "particles.0", "distribution": "particles.0.shape.radius"}
    # The first three would be refused in this scene, and a tolerance changes other defaults.
    passed_over = {"scale", "start", "recovery_share", "tolerance"}
    for schema, path in [(SCHEMA, []), *((SCHEMA["definitions"][name], place.split(".")) for name, place in places.items())]:
        for key, about in schema["properties"].items():
            if "default" in about and key not in passed_over:
                holder_of(stated, path).setdefault(key, about["default"])
    assert len(stated["solver"]) > 8 and VALIDATOR.is_valid(stated)
    expected, resolved = (read_yaml(lab.run(scene).text("scene.yaml")) for scene in (plain, stated))
    assert resolved["solver"]["tolerance"] == SCHEMA["definitions"]["solver"]["properties"]["tolerance"]["default"]
    # A law that a material leaves out is not written.
    assert resolved["materials"]["rock"].pop("poisson_ratio") == 0.25
    assert {key: value for key, value in resolved.pop("materials")["rock"].items() if value} == expected.pop("materials")["rock"]
    assert resolved == expected and VALIDATOR.is_valid(expected)
