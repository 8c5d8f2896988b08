"""Draws frames with their key, as a picture or a film."""
import argparse
from typing import Any

import numpy as np
from matplotlib.animation import FFMpegWriter, PillowWriter
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator


from talus.results.frames import Frame
from talus.results.render.actors import CLEAR_OPACITY, body_actors, rod_actor, triangle_actors
from talus.results.render.camera import Camera
from talus.results.render.colours import (COLOURINGS, FLOOR, GREY, PALETTE, ByForce, BySurface, Colouring, contact_forces,
                                          tint_terrain)
from talus.results.render.layout import entries_called, floors_of, framed_box, terrain_of, walls_in_the_way, with_wide_floors
from talus.results.run import Run

FILMS = {".gif": PillowWriter, ".mp4": FFMpegWriter}
# The camera and the colour scale of a film are chosen from so many of its frames.
SAMPLED_FRAMES = 5
DPI = 100
# The picture is drawn so many times larger and then shrunk, which smooths its edges.
OVERSAMPLING = 2
# Of the width, for a colour scale.
KEY_SHARE = 0.13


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
        self.clear = list(walls_in_the_way(run, samples[-1], self.scenery, np.array(options.view)) if options.clear is None
                          else entries_called(run, options.clear))
        self.floors = floors_of(run)
        self.terrain = terrain_of(run, [samples[-1], *self.scenery])
        width, height = options.size

        self.camera = Camera(framed_box(run, samples), np.array(options.view), options.zoom,
                             (OVERSAMPLING * width, OVERSAMPLING * height),
                             KEY_SHARE * (bool(self.colouring.scale) and not options.bare))
        self.figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI)
        self.image = self.figure.figimage(np.zeros((height, width, 3)), zorder=-1)
        self.clock = self.figure.text(0.015, 0.98, "", va="top", visible=not options.bare)
        if not options.bare:
            draw_key(self.figure, self.colouring)
            draw_ruler(self.figure, self.camera.width, options.unit)

    def actors(self, frame: Frame, time: float) -> list[Any]:
        entry, colours = frame.points["entry"], self.colouring.paint(frame)
        shown, clear = (entry >= 0) & ~np.isin(entry, self.hidden), np.isin(entry, self.clear)
        colours[np.isin(entry, self.floors)] = FLOOR
        colours, painted = tint_terrain(frame, colours, self.terrain), []
        if isinstance(self.colouring, ByForce):
            shown &= entry < self.named
            painted = chain_actors(frame, self.colouring)
        if isinstance(self.colouring, BySurface):
            shown &= ~np.isin(entry, list(self.colouring.measures))
            for body in set(self.colouring.measures) - set(self.hidden):
                painted += triangle_actors(frame, body, self.colouring.scale.paint(self.colouring.values(body, time)))

        return [*body_actors(frame, colours, shown & ~clear, 1), *painted,
                *body_actors(frame, np.where(clear[:, None], GREY / 2, colours), shown & clear, CLEAR_OPACITY)]

    def draw(self, frame: Frame) -> None:
        pixels = self.camera.shoot([
            actor for part in (frame, *self.scenery) for actor in self.actors(with_wide_floors(part, self.floors), frame.time)])
        height, width, _ = pixels.shape
        blocks = pixels.reshape(height // OVERSAMPLING, OVERSAMPLING, width // OVERSAMPLING, OVERSAMPLING, 3)
        self.image.set_data(blocks.mean(axis=(1, 3)).round().astype(np.uint8))
        self.clock.set_text(f"time {frame.time:.6g}")


def draw_key(figure: Figure, colouring: Colouring) -> None:
    if colouring.scale:
        shades = ScalarMappable(Normalize(colouring.scale.bottom, colouring.scale.top), colouring.scale.colours)
        figure.colorbar(shades, figure.add_axes((0.9, 0.25, 0.018, 0.5)), extend="max").ax.set_title(
            colouring.scale.label, fontsize="medium", pad=14)
    elif 1 < len(colouring.legend) <= len(PALETTE):
        # Matplotlib would leave out a label that begins with an underscore.
        figure.legend(handles=[Patch(color=colour, label=f" {name}") for name, colour in colouring.legend.items()])


def draw_ruler(figure: Figure, width: float, unit: str) -> None:
    """A round length, as it appears at the distance of the scene's centre."""
    length = MaxNLocator(5, steps=[1, 2, 5]).tick_values(0, 0.6 * width)[1]
    figure.add_artist(Line2D([0.02, 0.02 + length / width], [0.035, 0.035], color="0.2", marker="|", linewidth=1.2))
    figure.text(0.02 + length / width / 2, 0.05, f"{length:g} {unit}".strip(), ha="center", color="0.2")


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
