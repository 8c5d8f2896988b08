"""What colour each point of a frame has, and the key that explains it."""
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap

from talus.results.errors import RunError
from talus.results.frames import Frame
from talus.results.run import Run
from talus.results.tables import Array, Integers

PALETTE = np.array([(208, 170, 116), (96, 134, 176), (124, 162, 116), (196, 106, 84), (156, 122, 164), (222, 200, 110),
                    (92, 162, 162), (214, 150, 156), (136, 108, 88)]) / 255
COOL_TO_WARM = LinearSegmentedColormap.from_list("cool to warm", ["#4d6a94", "#86a9bd", "#e6dcbc", "#dc9f5e", "#b2452f"])
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low to high", ["#7f9470", "#b5b08a", "#d9cdb4"])
GREY = np.array([0.76, 0.77, 0.78])
# Speeds and forces have long tails, which would leave all the rest in one colour.
TOP_PERCENTILE = 99
# The parts of a larger machine take the colour of their material, in three shades.
MOST_COLOURED_BODIES = 4
FLOOR = np.array([0.95, 0.95, 0.94])


@dataclass
class Scale:
    label: str
    top: float
    colours: Colormap
    bottom: float = 0

    def paint(self, values: Array) -> Array:
        shares = (values - self.bottom) / (self.top - self.bottom)
        return np.asarray(self.colours(np.clip(shares, 0, 1))[:, :3])


def scale_for(label: str, colours: Colormap, samples: list[Array], top: float | None) -> Scale:
    tops = [float(np.percentile(values, TOP_PERCENTILE)) for values in samples if len(values)]
    return Scale(label, top or max(tops, default=0) or 1, colours)


def speeds(frame: Frame) -> Array:
    return np.asarray(np.linalg.norm(frame.points["velocity"], axis=1))


def contact_forces(frame: Frame) -> Array:
    return np.asarray(np.linalg.norm(frame.points["force"][frame.lines[:, 0]], axis=1)) if len(frame.lines) else np.empty(0)


def tint_terrain(frame: Frame, colours: Array, terrain: set[int]) -> Array:
    """By height, as a map is."""
    ground = np.isin(frame.points["entry"], list(terrain))
    if not ground.any():
        return colours
    heights, tinted = frame.points["position"][ground, 2], colours.copy()
    tinted[ground] = LOW_TO_HIGH((heights - heights.min()) / (np.ptp(heights) or 1))[:, :3]
    return tinted


def require_column(run: Run, samples: list[Frame], column: str, condition: str) -> None:
    if column not in samples[0].points:
        raise RunError(f"the frames of {run.folder} have no {column}; a run writes it if a material {condition}")


class Colouring:
    """By group, which is the scene's entry. Its key is a `scale`, or else a `legend`."""
    scale: Scale | None = None

    def __init__(self, run: Run, samples: list[Frame], top: float | None) -> None:
        self.named = run.entries.named
        self.legend = dict(zip(run.entries.names[self.named:], np.tile(PALETTE, (len(run.entries.names), 1))))
        bodies, shades = np.arange(self.named), np.ones(self.named)
        if self.named > MOST_COLOURED_BODIES:
            shades = 1 - 0.07 * (bodies % 3)
            bodies = np.unique(run.entries.materials[:self.named], return_inverse=True)[1]
            bodies = bodies - bodies[-1]
        self.colours = np.vstack([PALETTE[(bodies + len(self.legend)) % len(PALETTE)] * shades[:, None], *self.legend.values()])

    def paint(self, frame: Frame) -> Array:
        """Particles take the first colours, and the named bodies that no force moves are grey."""
        return np.where((frame.points["mass"] == 0)[:, None], GREY, self.colours[frame.points["entry"]])


class BySpeed(Colouring):
    scale: Scale

    def __init__(self, run: Run, samples: list[Frame], top: float | None) -> None:
        self.scale = scale_for("speed", COOL_TO_WARM, [speeds(frame)[frame.points["mass"] > 0] for frame in samples], top)

    def paint(self, frame: Frame) -> Array:
        return np.where((frame.points["mass"] == 0)[:, None], GREY, self.scale.paint(speeds(frame)))


class ByForce(Colouring):
    """Only the contacts are coloured."""
    scale: Scale

    def __init__(self, run: Run, samples: list[Frame], top: float | None) -> None:
        if not run.scene["output"].get("contacts"):
            raise RunError(f"the frames of {run.folder} have no contacts; run with --set output.contacts=true")
        self.scale = scale_for("contact force", COOL_TO_WARM, [contact_forces(frame) for frame in samples], top)

    def paint(self, frame: Frame) -> Array:
        return np.tile(GREY, (len(frame.points["id"]), 1))


class ByRank(Colouring):
    """Named bodies are grey, because a large one is on every rank, and a jointed one follows another."""

    def __init__(self, run: Run, samples: list[Frame], top: float | None) -> None:
        if not run.has("tiles.csv"):
            raise RunError(f"{run.folder} does not record its ranks; run with --set output.tiles=true")
        self.named, self.tiles = run.entries.named, run.table("tiles.csv")
        self.tile_size, self.step = run.scene["tiles"]["size"], run.scene["time"]["step"]
        ranks = np.unique(self.tiles["rank"]).astype(int)
        self.legend = {f"rank {rank}": PALETTE[rank % len(PALETTE)] for rank in ranks}

    def ranks(self, frame: Frame) -> Integers:
        """For each point, that of its body's centre; -1 if it is no particle's."""
        points, now = frame.points, np.abs(self.tiles["time"] - frame.time) < self.step / 2
        centres = (points["entry"] >= self.named) & (points["enclosing_radius"] > 0)
        if not centres.any():
            return np.full(len(centres), -1)
        owners = dict(zip(zip(*(self.tiles[axis][now] for axis in "ijk")), self.tiles["rank"][now].astype(int)))
        tiles, tile_of = np.unique(np.floor(points["position"][centres] / self.tile_size), axis=0, return_inverse=True)
        by_centre = np.array([owners.get(tuple(tile), -1) for tile in tiles])[tile_of.ravel()]
        return np.where(points["entry"] >= self.named, by_centre[np.searchsorted(points["id"][centres], points["id"])], -1)

    def paint(self, frame: Frame) -> Array:
        ranks = self.ranks(frame)
        return np.where((ranks < 0)[:, None], GREY, PALETTE[ranks % len(PALETTE)])


class ByFragment(Colouring):
    """Particles that bonds hold together have one colour."""

    def __init__(self, run: Run, samples: list[Frame], top: float | None) -> None:
        require_column(run, samples, "fragment", "has cement")
        self.legend = {}

    def paint(self, frame: Frame) -> Array:
        return np.where((frame.points["mass"] == 0)[:, None], GREY, PALETTE[frame.points["fragment"].astype(int) % len(PALETTE)])


class ByTemperature(Colouring):
    scale: Scale

    def __init__(self, run: Run, samples: list[Frame], top: float | None) -> None:
        require_column(run, samples, "temperature", "has a heat_capacity")
        values = [frame.points["temperature"][frame.points["mass"] > 0] for frame in samples]
        self.scale = scale_for("temperature", COOL_TO_WARM, values, top)
        self.scale.bottom = min(np.concatenate(values).min(initial=np.inf), np.nextafter(self.scale.top, -np.inf))

    def paint(self, frame: Frame) -> Array:
        return np.where((frame.points["mass"] == 0)[:, None], GREY, self.scale.paint(frame.points["temperature"]))


class BySurface(Colouring):
    """Only the triangles that a `surface` measure follows are coloured."""
    scale: Scale

    def __init__(self, column: str, label: str, run: Run, samples: list[Frame], top: float | None) -> None:
        self.run, self.column = run, column
        self.measures = {run.entries.names.index(measure["body"]): measure["name"] for measure in run.scene.get("measures") or []
                         if measure["type"] == "surface"}
        if not self.measures:
            raise RunError(f"{run.folder} has no measure of type surface; add one to its scene")
        self.scale = scale_for(label, matplotlib.colormaps["YlOrRd"],
                               [self.values(entry, samples[-1].time) for entry in self.measures], top)

    def values(self, entry: int, time: float) -> Array:
        return self.run.surface(self.measures[entry], time)[self.column]

    def paint(self, frame: Frame) -> Array:
        return np.tile(GREY, (len(frame.points["id"]), 1))


SURFACE_COLUMNS = {"wear": "depth", "archard": "archard", "finnie": "finnie", "pressure": "pressure", "shear": "shear",
                   "impact": "impact_energy"}
COLOURINGS: dict[str, Callable[[Run, list[Frame], float | None], Colouring]] = {
    "group": Colouring, "entry": Colouring, "speed": BySpeed, "rank": ByRank, "chains": ByForce, "fragment": ByFragment,
    "temperature": ByTemperature, **{word: partial(BySurface, column, word) for word, column in SURFACE_COLUMNS.items()}}
