"""Writes FCLIB files, and judges their solutions with dense arithmetic."""
import json
from dataclasses import dataclass

import h5py
import numpy as np
from scipy import sparse

from program import call

METHODS = ["accelerated-gs", "gauss-seidel", "jacobi", "apgd", "gpminres", "spg", "kucera", "cpg", "newton", "multigrid"]
WITH_KSP = {"gpminres", "newton", "multigrid"}
ALL_LAWS = ["coulomb", "relaxed", "none", "pyramid", "polygon", "box", "prism", "cylinder"]
LAWS = dict.fromkeys(METHODS, ALL_LAWS)
LAWS |= dict.fromkeys(["gpminres", "kucera"], ["coulomb", "none", "pyramid", "box", "cylinder"])
LAWS |= dict.fromkeys(["cpg", "newton", "multigrid"], ["none", "pyramid", "box"])


def put_matrix(group, matrix, storage):
    """Each entry is stored as two halves, in no order within its line, as real files may have it."""
    rows, columns = (np.tile(index, 2) for index in matrix.nonzero())
    lines = {"columns": columns, "rows": rows, "triplets": 0 * rows}[storage]
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), lines))
    rows, columns = rows[order], columns[order]
    starts = np.searchsorted(lines[order], np.arange(matrix.shape[storage == "columns"] + 1))
    kind, p, i = {"columns": (-1, starts, rows), "rows": (-2, starts, columns), "triplets": (len(rows), columns, rows)}[storage]
    wholes = {"m": [matrix.shape[0]], "n": [matrix.shape[1]], "nz": [kind], "nzmax": [len(rows) + 7], "p": p, "i": i}
    for name, values in wholes.items():
        group[name] = np.array(values, dtype=np.int32)
    group["x"] = np.ravel(matrix[rows, columns]) / 2


def write_problem(path, matrices, vectors, storage="columns"):
    with h5py.File(path, "w") as file:
        group = file.create_group("fclib_local" if "W" in matrices else "fclib_global")
        group["spacedim"] = [3]
        for name, matrix in matrices.items():
            put_matrix(group.create_group(name), matrix if sparse.issparse(matrix) else np.asarray(matrix, dtype=float), storage)
        for name, values in vectors.items():
            group[f"vectors/{name}"] = np.asarray(values, dtype=float)
    return path


def read_exported(path):
    with h5py.File(path) as file:
        group = file["fclib_global"]
        mass, jacobian = (sparse.csc_matrix((m["x"], m["i"], m["p"]), shape=(m["m"][0], m["n"][0])).toarray()
                          for m in (group["M"], group["H"]))
        return Dense.of_bodies(mass, jacobian, *(group[f"vectors/{name}"][:] for name in ("f", "w", "mu")))


def nearest_in_section(point, law, radius):
    if law in ("pyramid", "box"):
        return np.clip(point, -radius, radius)
    if law in ("coulomb", "cylinder") or radius == 0:
        return point * min(1, radius / max(np.linalg.norm(point), 1e-300))
    corners = radius * np.exp(0.25j * np.pi * np.arange(8))
    edges, offsets = np.roll(corners, -1) - corners, complex(*point) - corners
    if np.all((offsets / edges).imag >= 0):
        return point
    feet = corners + np.clip((offsets / edges).real, 0, 1) * edges
    foot = feet[np.argmin(abs(feet - complex(*point)))]
    return np.array([foot.real, foot.imag])


def nearest_in_cone(point, friction):
    slip = np.linalg.norm(point[1:])
    if slip <= friction * point[0] and point[0] >= 0:
        return point
    edge = np.array([1, *(friction * point[1:] / max(slip, 1e-300))])
    return edge * max(point @ edge, 0) / (1 + friction ** 2)


@dataclass
class Dense:
    """u = matrix r + offset."""
    matrix: np.ndarray
    offset: np.ndarray
    friction: np.ndarray

    @staticmethod
    def of_bodies(mass, jacobian, momentum, opening, friction):
        response = jacobian.T @ np.linalg.inv(mass)
        return Dense(response @ jacobian, response @ momentum + opening, friction)

    def write(self, path, storage="columns"):
        return write_problem(path, {"W": self.matrix}, {"q": self.offset, "mu": self.friction}, storage)

    def error(self, impulses, law, frictionless):
        velocities, squares = (self.matrix @ impulses + self.offset).reshape(-1, 3), 0
        for i, (impulse, velocity, mu) in enumerate(zip(impulses.reshape(-1, 3), velocities, self.friction)):
            mobility = self.matrix[3 * i, 3 * i]
            if mobility == 0:
                continue
            wish = impulse - (velocity + [mu * np.hypot(*velocity[1:]) * (law == "coulomb"), 0, 0]) / mobility
            if law in ("coulomb", "relaxed", "none"):
                nearest = nearest_in_cone(wish, mu * (law != "none"))
            else:
                normal, follows = max(wish[0], 0), law in ("pyramid", "polygon")
                nearest = [normal, *nearest_in_section(wish[1:], law, mu * (normal if follows else frictionless[3 * i]))]
            squares += np.sum((mobility * (impulse - nearest)) ** 2)
        return squares ** 0.5

    def residual(self, impulses, law, frictionless=None):
        return self.error(impulses, law, frictionless) / self.error(0 * impulses, law, frictionless)


def solve(lab, path, *options, **how):
    """The report, with the datasets of the solution."""
    solution = lab.fresh(".h5")
    report = json.loads(call("solve", path, "-o", solution, *options, **how).stdout)
    with h5py.File(solution) as file:
        return report | {name: values[:] for name, values in file["solution"].items()}
