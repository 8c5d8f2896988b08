"""Stored problems of several tiles, which the ranks share. test_collective_share.c counts each rank's part."""
import h5py
import numpy as np
import pytest
from pytest import approx
from scipy import sparse
from scipy.spatial.transform import Rotation

from fclib_files import ALL_LAWS, METHODS, WITH_KSP, Dense, solve, write_problem
from program import call, read_csv

FORMS = ["bodies", "global", "local"]


def bed(side=22, layers=7):
    """A lattice of spheres and other bodies between a floor and a slab, which is body 0. The contacts are shuffled, and
    nothing can move the last. Gives M^-1, H and the vectors."""
    random = np.random.default_rng(2)
    grid = 1 + np.arange(side * side * layers).reshape(layers, side, side)
    sides = [(grid[1:], grid[:-1]), (grid[:, 1:], grid[:, :-1]), (grid[:, :, 1:], grid[:, :, :-1]),
             (grid[0], -np.ones_like(grid[0])), (0 * grid[-1, ::3], grid[-1, ::3])]
    pairs = random.permutation(np.concatenate([np.c_[a.ravel(), b.ravel()] for a, b in sides]))
    contacts, bodies = len(pairs) + 1, grid.size + 1
    frames = Rotation.random(len(pairs), random_state=3).as_matrix()
    is_round = np.arange(bodies) % 7 > 0
    jacobian = sparse.csr_matrix((6 * bodies, 3 * contacts))
    for sign, body in zip((1, -1), pairs.T):
        arms = -sign * frames[:, 0] + ~is_round[body, None] * random.uniform(-0.3, 0.3, (len(pairs), 3))
        blocks = sign * np.concatenate([frames, np.cross(arms[:, None], frames)], axis=2)
        contact, row, freedom = np.nonzero(blocks * (body >= 0)[:, None, None])
        jacobian += sparse.csr_matrix((blocks[contact, row, freedom], (6 * body[contact] + freedom, 3 * contact + row)),
                                      shape=jacobian.shape)
    masses = np.r_[200, random.uniform(1, 3, bodies - 1)]
    blocks = [mass * np.diag([1, 1, 1, 0.4, 0.4, 0.4]) for mass in masses]
    for body in np.flatnonzero(~is_round):
        blocks[body][3:, 3:] += 0.05 * masses[body]
    given = {"f": random.normal(size=6 * bodies), "w": np.kron(random.uniform(0.2, 0.8, contacts), [1, 0, 0]),
             "mu": random.uniform(0.1, 0.3, contacts)}
    mass, inverse = (sparse.csr_matrix(sparse.block_diag(each).tocsr()) for each in (blocks, list(np.linalg.inv(blocks))))
    return mass, inverse, jacobian, given


MASS, INVERSE, JACOBIAN, GIVEN = bed()
PROBLEM = Dense((JACOBIAN.T @ INVERSE @ JACOBIAN).tocsr(), JACOBIAN.T @ (INVERSE @ GIVEN["f"]) + GIVEN["w"], GIVEN["mu"])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The same problem in each form. With its freedoms shuffled, it no longer shows its bodies."""
    folder, order = tmp_path_factory.mktemp("shared"), np.random.default_rng(4).permutation(MASS.shape[0])
    shuffled = {"M": MASS[order][:, order], "H": JACOBIAN[order]}
    return {"bodies": write_problem(folder / "bodies.h5", {"M": MASS, "H": JACOBIAN}, GIVEN),
            "global": write_problem(folder / "global.h5", shuffled, GIVEN | {"f": GIVEN["f"][order]}, "triplets"),
            "local": PROBLEM.write(folder / "local.h5", "rows")}


def same_on(rank_counts, lab, *words, **how):
    first, *others = (solve(lab, *words, ranks=ranks, **how) for ranks in rank_counts)
    for other in others:
        assert other.keys() == first.keys()
        for key in first.keys() - {"seconds"}:
            assert np.asarray(other[key]).tobytes() == np.asarray(first[key]).tobytes(), key
    return first


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("law, tolerance", [("coulomb", 1e-3), ("relaxed", 1e-8)])
def test_each_form_is_solved_with_the_same_bits_on_any_ranks(lab, files, form, law, tolerance):
    found = same_on((1, 2, 3), lab, files[form], "--friction", law, "--tolerance", tolerance)
    assert found["contacts"] > 2 * 4096 and found["residual"] <= tolerance
    assert PROBLEM.residual(found["r"], law) == approx(found["residual"], rel=1e-4)
    assert found["u"] == approx(PROBLEM.matrix @ found["r"] + PROBLEM.offset, abs=1e-11)
    assert not found["r"][-3:].any()


def test_more_ranks_than_tiles(lab, files):
    same_on((1, 6), lab, files["bodies"], "--max-iterations", 8, status=3)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_agrees_across_ranks(lab, files, method):
    words = files["bodies"], "--solver", method, "--friction", "none"
    if method in WITH_KSP:
        assert PROBLEM.residual(solve(lab, *words, "--tolerance", 1e-5, ranks=3)["r"], "none") < 1.01e-5
    else:
        found = same_on((1, 3), lab, *words, "--tolerance", 1e-13, "--max-iterations", 8, status=3)
        assert PROBLEM.residual(found["r"], "none") == approx(found["residual"])


@pytest.mark.parametrize("law", ALL_LAWS)
def test_every_law_agrees_across_ranks(lab, files, law):
    same_on((1, 3), lab, files["bodies"], "--solver", "apgd", "--friction", law, "--max-iterations", 8, status=3)


def test_the_tiles_do_the_work_and_the_history_changes_nothing(lab, files):
    """With a wrong share of a body's mass, or a copy left out, the true residual would part from that of the tiles."""
    words, history, tight = (files["bodies"], "--friction", "relaxed"), lab.fresh(".csv"), lab.fresh(".h5")
    call("solve", *words, "--tolerance", 1e-10, "--set", "double_only=true", "-o", tight)
    found, alone = solve(lab, *words, "--history", history, "--reference", tight, ranks=2), solve(lab, *words)
    assert np.array_equal(found["r"], alone["r"]) and found["sweeps"] == alone["sweeps"]
    rows = read_csv(history.read_text())
    assert rows["residual"][-1] == approx(found["residual"]) and rows["velocity_error"][-1] < 1e-4
    assert rows["residual"][found["iterations"] // 2] < 1e-3


def test_tiles_that_are_nearly_right_are_put_right_by_the_rows(lab):
    """A file with few digits still shows its bodies, but they are then not quite its problem."""
    rounded = JACOBIAN.astype(np.float32).astype(float)
    path = write_problem(lab.fresh(".h5"), {"M": MASS, "H": rounded}, GIVEN)
    problem = Dense((rounded.T @ INVERSE @ rounded).tocsr(), rounded.T @ (INVERSE @ GIVEN["f"]) + GIVEN["w"], GIVEN["mu"])
    found = same_on((1, 3), lab, path, "--friction", "relaxed", "--tolerance", 1e-10)
    assert problem.residual(found["r"], "relaxed") < 1.01e-10


def test_a_lopsided_local_problem_and_one_without_couplings(lab):
    for matrix in sparse.tril(PROBLEM.matrix, 2).tocsr(), sparse.identity(len(PROBLEM.offset), format="csr"):
        problem = Dense(matrix, PROBLEM.offset, PROBLEM.friction)
        found = same_on((1, 3), lab, problem.write(lab.fresh(".h5")), "--solver", "jacobi", "--max-iterations", 3, status=3)
        assert problem.residual(found["r"], "coulomb") == approx(found["residual"])


@pytest.mark.parametrize("chunks", [None, (1000,), (100000,)])
def test_long_datasets_are_read_in_pieces_and_a_late_fault_is_told_once(lab, files, chunks):
    path = lab.fresh(".h5")
    path.write_bytes(files["global"].read_bytes())
    with h5py.File(path, "r+") as file:
        group = file["fclib_global/H"]
        for name in "pix":
            group.create_dataset(name, data=group.pop(name)[:], chunks=chunks, compression="gzip" if chunks else None)
    words = "--max-iterations", 2
    assert np.array_equal(solve(lab, path, *words, status=3)["r"], solve(lab, files["global"], *words, status=3)["r"])
    with h5py.File(path, "r+") as file:
        file["fclib_global/H/x"][300000] = np.nan
    said = call("solve", path, ranks=3, status=2)
    assert said.stderr.count("entry 300000 of fclib_global/H is nan") == 1 and not said.stdout
