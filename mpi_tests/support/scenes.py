"""Building blocks for the tests' scenes."""
import numpy as np
from scipy.spatial import KDTree

GRAVITY = 9.81
DENSITY = 2000
WEIGHTLESS = {"gravity": (0, 0, 0)}
TIGHT = {"tolerance": 1e-10, "max_iterations": 50000}


def named(name, shape, position, keys):
    return {"name": name, "material": "rock", "shape": shape, "position": position, **keys}


def plane(name="floor", normal=(0, 0, 1), at=(0, 0, 0), **keys):
    return named(name, {"type": "plane", "normal": normal}, at, keys)


def sphere(name, radius, at, **keys):
    return named(name, {"type": "sphere", "radius": radius}, at, keys)


def block(name, size, at, **keys):
    return named(name, {"type": "box", "size": size}, at, keys)


def tube(name, radius, height, at=(0, 0, 0)):
    return named(name, {"type": "tube", "radius": radius, "height": height}, at, {"fixed": True})


def solid(name, kind, at, keys=None, **shape):
    return named(name, {"type": kind, **shape}, at, keys or {})


def turned(axis, degrees):
    return {"axis": axis, "degrees": degrees}


def joint(name, kind, first, second, **keys):
    return {"name": name, "type": kind, "bodies": [first, second], **keys}


def cuboid(low, high):
    return {"type": "box", "min": low, "max": high}


def grains(count, radius, region, name="grains", **keys):
    shape = radius if isinstance(radius, dict) and "type" in radius else {"type": "sphere", "radius": radius}
    return {"name": name, "material": "rock", "count": count, "shape": shape, "region": region, **keys}


def spheres_at(lab, x, radius, v=None, name="listed"):
    """Spheres from a file, at the positions `x` and with the velocities `v`."""
    rows = np.column_stack([x, np.full(len(x), radius), np.zeros_like(x) if v is None else v])
    path = lab.fresh(".csv")
    np.savetxt(path, rows, fmt="%.17g", delimiter=",", header="x,y,z,radius,vx,vy,vz", comments="")
    return {"name": name, "material": "rock", "file": str(path)}


def cell(size, periodic=("x", "y", "z"), **keys):
    return {"min": (0, 0, 0), "max": np.broadcast_to(size, 3), "periodic": periodic, **keys}


def world(*bodies, step, steps, friction=0.5, laws=None, **keys):
    return {"time": {"step": step, "end": step * steps}, "output": {"every": 0}, "bodies": list(bodies),
            "materials": {"rock": {"density": DENSITY, "friction": friction, **(laws or {})}}, **keys}


def pen(half_width):
    """A floor and four walls."""
    normals = {"east": (-1, 0, 0), "west": (1, 0, 0), "north": (0, -1, 0), "south": (0, 1, 0)}
    return [plane(), *(plane(name, normal, -half_width * np.array(normal)) for name, normal in normals.items())]


def pressed_bed(count=500, steps=60, tile=0.7, lid_mass=400, **keys):
    """Grains of about 0.1 fall in a pen, under a lid that lands after some 25 steps. With small tiles the
    lid is a global body, and with large ones it has an owner."""
    half = (count / 500) ** 0.5
    lid = block("lid", (1.9 * half, 1.9 * half, 0.2), (0, 0, 1.42), mass=lid_mass * half ** 2)
    sand = grains(count, {"uniform": [0.07, 0.12]}, cuboid((-half, -half, 0), (half, half, 1.3)))
    return world(*pen(half), lid, step=0.01, steps=steps, particles=[sand], tiles={"size": tile}, **keys)


def groove(friction, **keys):
    """Lively grains of about a centimetre fall between two planes that meet at 20 degrees."""
    slope = np.tan(np.radians(10))
    walls = (plane("west", (1, 0, slope)), plane("east", (-1, 0, slope)), plane("south", (0, 1, 0), (0, -0.1, 0)),
             plane("north", (0, -1, 0), (0, 0.1, 0)))
    stones = grains(120, {"uniform": [0.007, 0.01]}, cuboid((-0.04, -0.1, 0.25), (0.04, 0.1, 0.4)))
    return world(*walls, step=2e-3, steps=150, friction=friction, laws={"restitution": 0.5}, particles=[stones],
                 tiles={"size": 0.08}, **keys)


def least_gap(positions, radii):
    """Between any two spheres."""
    first, second = KDTree(positions).query_pairs(2.1 * radii.max(), output_type="ndarray").T
    distances = np.linalg.norm(positions[first] - positions[second], axis=1)
    return np.min(distances - radii[first] - radii[second], initial=np.inf)
