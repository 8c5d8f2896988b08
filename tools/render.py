#!/usr/bin/env python3
"""Draws a frame of a run as a PNG, or all of them as a film, without a display. See docs/results.md."""
import argparse
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

try:
    import matplotlib
    import numpy as np
    from matplotlib.animation import FFMpegWriter, PillowWriter
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    from render_colours import COLOURINGS, GREY, PALETTE, ByForce, Colouring, contact_forces
    from render_layout import entries_called, framed_box, walls_in_the_way
    from render_vtk import CLEAR_OPACITY, NEEDS_DISPLAY, Camera, body_actors, rod_actor
    from talus_run import Frame, Run, RunError
except ModuleNotFoundError as missing:
    sys.exit(f"render.py: {sys.executable} has no module {missing.name}; docs/results.md says what to install")

FILMS = {".gif": PillowWriter, ".mp4": FFMpegWriter}
# The camera and the colour scale of a film are chosen from so many of its frames.
SAMPLED_FRAMES = 5
DPI = 100
# The picture is drawn so many times larger and then shrunk, which smooths its edges.
OVERSAMPLING = 2


def chain_actors(frame: Frame, colouring: ByForce) -> list[Any]:
    """The contacts that bear more than the mean, each with a cross-section in proportion to its force."""
    forces, ends = contact_forces(frame), frame.points["position"][frame.lines]
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    if not lengths.any():
        return []
    strong = (forces >= forces.mean() * (1 - 1e-6)) & (lengths > 0)
    radii = np.median(lengths) / 5 * np.sqrt(np.minimum(forces[strong] / colouring.scale.top, 1))
    return [rod_actor(ends[strong], colouring.scale.paint(forces[strong]), radii)]


class Studio:
    """Draws frames with one camera and one key."""

    def __init__(self, run: Run, samples: list[Frame], options: argparse.Namespace) -> None:
        self.named = run.entries.named
        self.colouring = COLOURINGS[options.colour](run, samples, options.max)
        self.scenery = [run.frame(0, "scenery.vtkhdf")] if run.has("scenery.vtkhdf") else []
        self.hidden = list(entries_called(run, options.hide))
        self.clear = list(walls_in_the_way(run, samples[-1], self.scenery) if options.clear is None
                          else entries_called(run, options.clear))
        width, height = options.size
        self.camera = Camera(framed_box(run, samples), np.array(options.view), options.zoom,
                             (OVERSAMPLING * width, OVERSAMPLING * height))
        self.figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI)
        self.image = self.figure.figimage(np.zeros((height, width, 3)), zorder=-1)
        self.clock = self.figure.text(0.015, 0.98, "", va="top", visible=not options.bare)
        if not options.bare:
            draw_key(self.figure, self.colouring)

    def actors(self, frame: Frame) -> list[Any]:
        entry, colours = frame.points["entry"], self.colouring.paint(frame)
        shown, clear = (entry >= 0) & ~np.isin(entry, self.hidden), np.isin(entry, self.clear)
        chains = []
        if isinstance(self.colouring, ByForce):
            shown &= entry < self.named
            chains = chain_actors(frame, self.colouring)
        return [*body_actors(frame, colours, shown & ~clear, 1), *chains,
                *body_actors(frame, np.where(clear[:, None], GREY / 2, colours), shown & clear, CLEAR_OPACITY)]

    def draw(self, frame: Frame) -> None:
        pixels = self.camera.shoot([actor for part in (frame, *self.scenery) for actor in self.actors(part)])
        height, width, _ = pixels.shape
        blocks = pixels.reshape(height // OVERSAMPLING, OVERSAMPLING, width // OVERSAMPLING, OVERSAMPLING, 3)
        self.image.set_data(blocks.mean(axis=(1, 3)).round().astype(np.uint8))
        self.clock.set_text(f"time {frame.time:.6g}")


def draw_key(figure: Figure, colouring: Colouring) -> None:
    if colouring.scale:
        shades = ScalarMappable(Normalize(0, colouring.scale.top), colouring.scale.colours)
        figure.colorbar(shades, figure.add_axes((0.88, 0.25, 0.018, 0.5)), extend="max").ax.set_title(
            colouring.scale.label, fontsize="medium", pad=14)
    elif 1 < len(colouring.legend) <= len(PALETTE):
        # Matplotlib would leave out a label that begins with an underscore.
        figure.legend(handles=[Patch(color=colour, label=f" {name}") for name, colour in colouring.legend.items()])


def render(run: Run, options: argparse.Namespace) -> None:
    writer = FILMS.get(options.output.suffix.lower())
    numbers = range(len(run.frame_times()))[::options.every] if writer else [options.frame]
    sampled = np.unique(np.linspace(0, len(numbers) - 1, SAMPLED_FRAMES).round().astype(int))
    samples = [run.frame(numbers[index]) for index in sampled]
    studio = Studio(run, samples, options)
    if not writer:
        studio.draw(samples[0])
        studio.figure.savefig(options.output, dpi=DPI)
        return
    film = writer(fps=options.fps)
    with film.saving(studio.figure, str(options.output), DPI):
        for number in numbers:
            studio.draw(run.frame(number))
            film.grab_frame()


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
    add("--max", type=positive(float), help="the speed or force at the top of the colour scale")
    add("--frame", type=int, default=-1, help="for a PNG: from 0, or from the end if negative; the last by default")
    add("--every", type=positive(int), default=1, metavar="N", help="for a film: take every Nth frame")
    add("--fps", type=positive(int), default=20, help="for a film: frames in a second")
    add("--clear", nargs="*", metavar="NAME", help="bodies to see through, by name or id; by default, the walls")
    add("--hide", nargs="*", default=[], metavar="NAME", help="bodies or entries of particles to leave out")
    add("--view", type=float, nargs=3, default=(0.6, -1, 0.5), metavar=("X", "Y", "Z"), help="the way to the camera")
    add("--zoom", type=positive(float), default=1, help="at 1, all that moves is just in the picture")
    add("--size", type=positive(int), nargs=2, default=(800, 500), metavar=("WIDTH", "HEIGHT"))
    add("--bare", action="store_true", help="leave out the time and the key")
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


if __name__ == "__main__":
    main()
