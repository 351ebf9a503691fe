"""Triangles, ranks and lengths of tall matrices."""

import numpy as np

_SINGULAR = 1e-12  # NIST's Filip, which must run, is at 2e-10


def blocks(count: int, size: int = 8192) -> list[slice]:
    """Rows to handle together, few enough to fit the processor's cache."""
    return [slice(start, start + size) for start in range(0, count, size)]


def rows_by_group(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows, and where each group starts in it: group g has order[starts[g] : starts[g + 1]]."""
    narrow = groups.astype(np.min_scalar_type(groups.max()))  # numpy sorts up to 16 bits in linear time
    return np.argsort(narrow, kind="stable"), np.append(0, np.cumsum(np.bincount(groups)))


def triangle(data: np.ndarray) -> np.ndarray:
    """The R of a QR factorisation, in blocks that fit the processor's cache."""
    block_size = max(2048, 8 * data.shape[1])
    if len(data) <= block_size:
        return np.asarray(np.linalg.qr(data, "r"))
    return triangle(np.concatenate([np.linalg.qr(data[rows], "r") for rows in blocks(len(data), block_size)]))


def square_triangle(data: np.ndarray) -> np.ndarray:
    """Rows that each count many cases may be fewer than the columns."""
    r = triangle(data)
    return np.pad(r, [(0, r.shape[1] - len(r)), (0, 0)])


def null_columns(r: np.ndarray) -> np.ndarray:
    """The columns that take part in an exact linear dependence."""
    norms = np.linalg.norm(r, axis=0)
    _, singular, directions = np.linalg.svd(r / np.where(norms > 0, norms, 1))
    singular = np.pad(singular, (0, len(directions) - len(singular)))
    null = directions[singular <= _SINGULAR * singular[0]]
    return np.flatnonzero((np.abs(null) > 1e-7).any(axis=0))


def squared_lengths(rows: np.ndarray) -> np.ndarray:
    """Of the rows of an orthonormal basis, these are the leverages."""
    return np.einsum("ij,ij->i", rows, rows)


def quadratic_form(values: np.ndarray, root: np.ndarray) -> float:
    """values' (root root')⁻¹ values."""
    whitened = np.linalg.solve(triangle(root.T).T, values)
    return float(whitened @ whitened)
