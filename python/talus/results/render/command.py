"""Draws a frame of a run as a PNG, or all of them as a film, without a display. See docs/results.md."""
import argparse
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.animation import FFMpegWriter

from talus.results.errors import RunError
from talus.results.render.camera import NEEDS_DISPLAY
from talus.results.render.colours import COLOURINGS
from talus.results.render.studio import FILMS, render
from talus.results.run import Run


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number_above_0(text: str) -> float:
        if not 0 < kind(text) < np.inf:
            raise ValueError(text)
        return kind(text)
    return number_above_0


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("run", type=Path, help="a run's directory")
    add("-o", "--output", type=Path, default=Path("frame.png"), help="a .png, or a .gif or .mp4 for a film; frame.png by default")
    add("--colour", choices=COLOURINGS, default="group", help="entry is the same as group, the default")
    add("--max", type=positive(float), help="the value at the top of the colour scale")
    add("--frame", type=int, default=-1, help="for a PNG: from 0, or from the end if negative; the last by default")
    add("--every", type=positive(int), default=1, metavar="N", help="for a film: take every Nth frame")
    add("--fps", type=positive(int), default=20, help="for a film: frames in a second")
    add("--clear", nargs="*", metavar="NAME", help="bodies to see through, by name or id; by default, those in the way")
    add("--hide", nargs="*", default=[], metavar="NAME", help="bodies or entries of particles to leave out")
    add("--view", type=float, nargs=3, default=(0.6, -1, 0.5), metavar=("X", "Y", "Z"), help="the way to the camera")
    add("--zoom", type=positive(float), default=1, help="at 1, all that moves is just in the picture")
    add("--size", type=positive(int), nargs=2, default=(800, 500), metavar=("WIDTH", "HEIGHT"))
    add("--unit", default="", help="of length, for the scale; none by default")
    add("--bare", action="store_true", help="leave out the time, the key and the scale")
    options = parser.parse_args()
    suffix = options.output.suffix.lower()
    if suffix not in (".png", *FILMS):
        parser.error(f"{options.output} must end in .png, .gif or .mp4")
    if not options.output.parent.is_dir():
        parser.error(f"there is no folder {options.output.parent}")
    if suffix == ".mp4" and not FFMpegWriter.isAvailable():
        parser.error("an .mp4 needs the program ffmpeg; install it, or ask for a .gif")
    if not 0 < np.linalg.norm(options.view) < np.inf:
        parser.error("--view has no direction; give one such as 0 -1 0")
    return options


def borrow_a_display() -> None:
    """Starts this command again under an X server that has no screen."""
    if not shutil.which("xvfb-run"):
        raise RunError("VTK before 9.4 needs a display; install the packages xvfb and xauth, which stand in for one")
    os.execvp("xvfb-run", ["xvfb-run", "--auto-servernum", sys.executable, *sys.argv])


def main() -> None:
    options = read_options()
    matplotlib.rcParams["text.parse_math"] = False
    try:
        run = Run(options.run)
        run.path("frames.vtkhdf")
        if NEEDS_DISPLAY and not os.environ.get("DISPLAY"):
            borrow_a_display()
        render(run, options)
    except (RunError, OSError) as problem:
        print(f"render.py: {problem}", file=sys.stderr)
        sys.exit(2)
    print(f"wrote {options.output}")
