"""Quaternions (x, y, z, w) and matrices, many at a time and in double precision, which mathutils lacks."""
from typing import Any

import numpy as np

Array = Any

# From Blender's world, which has Z up, to Keyreel's.
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def multiply(a: Array, b: Array) -> Array:
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + np.cross(a[..., :3], b[..., :3])
    return np.concatenate([vector, a[..., 3:] * b[..., 3:] - np.sum(a[..., :3] * b[..., :3], -1, keepdims=True)], -1)


def conjugate(rotations: Array) -> Array:
    return rotations * np.array([-1, -1, -1, 1])


def about(axes: Array, radians: Array) -> Array:
    half = radians[..., None] / 2
    return np.concatenate([unit(axes) * np.sin(half), np.cos(half)], -1)


def radians_between(a: Array, b: Array) -> Array:
    a, b = unit(a), unit(b)
    return 4 * np.arcsin(np.minimum(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1)) / 2)


def slerp(a: Array, b: Array, fractions: Array) -> Array:
    """The short way round, on the side of `a`. `fractions` has a last axis of one."""
    a, b = unit(a), unit(b)
    b = np.where(np.sum(a * b, -1, keepdims=True) < 0, -b, b)
    angle = np.maximum(radians_between(a, b)[..., None] / 2, 1e-9)
    return (np.sin((1 - fractions) * angle) * a + np.sin(fractions * angle) * b) / np.sin(angle)


def same_side(rotations: Array, may_flip: Array = True) -> Array:
    """A sign for each of a series, so that each step where `may_flip` holds goes the short way."""
    flips = (np.sum(rotations[1:] * rotations[:-1], -1) < 0) & may_flip
    return np.cumprod(np.concatenate([[1], np.where(flips, -1, 1)]))[:, None]


def to_matrix(rotations: Array) -> Array:
    x, y, z, w = np.moveaxis(unit(rotations), -1, 0)
    rows = [[1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]]
    return np.stack([np.stack(row, -1) for row in rows], -2)


def from_matrix(matrices: Array) -> Array:
    """The nearest rotation to each, which is the top eigenvector of this form even for a sheared or flat matrix."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    rows = [[a - e - i, b + d, c + g, h - f], [b + d, e - a - i, f + h, c - g],
            [c + g, f + h, i - a - e, d - b], [h - f, c - g, d - b, a + e + i]]
    rotations = np.linalg.eigh(np.stack([np.stack(row, -1) for row in rows], -2))[1][..., 3]
    return np.where(rotations[..., 3:] < 0, -rotations, rotations)


def inverse(matrices: Array) -> Array:
    """A bone that is hidden by a scale of zero has no true inverse, and gets the nearest thing."""
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return np.linalg.pinv(matrices)


def affine(linear: Array, translation: Array = 0.0) -> Array:
    matrices = np.zeros(linear.shape[:-2] + (4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, translation, 1
    return matrices


def size_of(matrix: Array) -> float:
    """How much a matrix scales, on average."""
    return float(np.linalg.norm(matrix[:3, :3]) / np.sqrt(3))


def decompose(linear: Array, signs: Array = 1.0) -> tuple[Array, Array, float]:
    """Rotations, scales, and the most shear that they leave out. Scales have `signs`, except X if need be."""
    signs = np.ones(linear.shape[:-1]) * signs
    signs[..., 0] *= np.where(np.linalg.det(linear) * np.prod(signs, -1) < 0, -1, 1)
    lengths = np.linalg.norm(linear, axis=-2)
    axes = linear / np.maximum(lengths, 1e-12)[..., None, :] * signs[..., None, :]
    rotations = from_matrix(axes)
    shear = np.abs(to_matrix(rotations) - axes) * (lengths > 1e-9)[..., None, :]
    return rotations, lengths * signs, float(shear.max())
