"""The shipped soil tests, against what any sand does."""
import numpy as np
from pytest import approx

from program import ROOT, SUSPICIOUS, TALUS, Output
from scripts import python


def test_one_command_finds_the_critical_state_and_liquefies_the_loose_sand(lab):
    python(ROOT / "tools/soil.py", "-o", lab.folder, "--talus", TALUS, cwd=lab.folder)
    runs = {path.stem: Output(path) for path in lab.folder.glob("*.run")}
    assert len(runs) == 11 and not any(run.summary[count] for run in runs.values() for count in SUSPICIOUS)
    assert len(list(lab.folder.glob("soil-*.png"))) == 6
    sample = {name: run.table("regions.csv") for name, run in runs.items()}

    loose, dense = sample["drained-loose"], sample["drained-dense"]
    assert loose["void_ratio"][0] > loose["void_ratio"][-1] > dense["void_ratio"][0] + 0.1
    assert loose["void_ratio"][-100:].mean() == approx(dense["void_ratio"][-100:].mean(), abs=0.02)
    assert loose["deviator"][-100:].mean() == approx(dense["deviator"][-100:].mean(), rel=0.12)
    assert dense["deviator"].max() > 1.5 * dense["deviator"][-100:].mean()

    assert sample["undrained-loose"]["p"][-1] < 1e3 and sample["undrained-dense"]["p"][-1] > 1e6
    fired = list(runs["cyclic-loose"].table("events.csv")["name"])
    assert fired[-1] == "liquefied" and fired.count("extend") >= 2
    assert sample["cyclic-dense"]["p"][-1] == approx(1e5, rel=0.05)

    for state in "loose", "dense":
        pressed = sample[f"oedometer-{state}"]
        at_rest = pressed["sxx"] / pressed["szz"]
        assert 0.3 < at_rest[np.argmax(pressed["szz"])] < 0.7 < at_rest[-1]
    rises = [np.diff(runs[f"shear-box-{state}"].body("lid")["z"][[500, -1]])[0] for state in ("loose", "dense")]
    assert rises[0] < 0 < rises[1]
