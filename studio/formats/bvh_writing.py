"""Writing a skeleton's places as BVH: bones of fixed lengths, turned to follow the joints."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from gesture_db.files import replacing
from gesture_db.takes import Floats

Children = dict[int, list[int]]


def write(
    path: Path, names: Sequence[str], bones: Sequence[tuple[int, int]], places: Floats, rate_hz: float
) -> None:
    """`places` is (frames, joints, 3). The first frame is the pose at rest."""
    root = bones[0][0]
    children = _tree(root, bones, places)
    offsets = np.zeros((len(names), 3))
    for parent, own in children.items():
        spans = places[:, own] - places[:, [parent]]
        sizes = np.linalg.norm(spans, axis=2)
        offsets[own] = spans[0] * (np.median(sizes, 0) / np.maximum(sizes[0], 1e-9))[:, None]
    angles = list(_angles(root, children, offsets, places, places[:, root], Rotation.identity(len(places))))
    with replacing(path) as aside, aside.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in ("HIERARCHY", *_hierarchy(root, children, names, offsets, 0)))
        file.write(f"MOTION\nFrames: {len(places)}\nFrame Time: {1 / rate_hz:.8f}\n")
        np.savetxt(file, np.hstack([places[:, root], *angles]), "%.5f")


def _tree(root: int, bones: Sequence[tuple[int, int]], places: Floats) -> Children:
    """A joint that no bone reaches hangs from the nearest that one does."""
    children: Children = {root: []}
    while reaching := [
        own for a, b in bones for own in ((a, b), (b, a)) if own[0] in children and own[1] not in children
    ]:
        children[reaching[0][0]].append(reaching[0][1])
        children[reaching[0][1]] = []
    reached = list(children)
    for joint in (own for own in range(places.shape[1]) if own not in reached):
        apart = np.linalg.norm(places[:, reached] - places[:, [joint]], axis=2).mean(0)
        children[reached[apart.argmin()]].append(joint)
        children[joint] = []
    return children


def _hierarchy(
    joint: int, children: Children, names: Sequence[str], offsets: Floats, depth: int
) -> Iterator[str]:
    pad, name = "\t" * depth, re.sub(r"\W", "_", names[joint])
    channels = "3" if depth else "6 Xposition Yposition Zposition"
    yield from (f"{pad}{'JOINT' if depth else 'ROOT'} {name}", f"{pad}{{")
    yield "{}\tOFFSET {:.5f} {:.5f} {:.5f}".format(pad, *offsets[joint])
    yield f"{pad}\tCHANNELS {channels} Zrotation Xrotation Yrotation"
    for child in children[joint]:
        yield from _hierarchy(child, children, names, offsets, depth + 1)
    if not children[joint]:
        yield from (
            f"{pad}\tEnd Site",
            f"{pad}\t{{",
            "{}\t\tOFFSET {:.5f} {:.5f} {:.5f}".format(pad, *offsets[joint] / 4),
            f"{pad}\t}}",
        )
    yield f"{pad}}}"


def _angles(
    joint: int, children: Children, offsets: Floats, places: Floats, at: Floats, outer: Rotation
) -> Iterator[Floats]:
    """Each joint is aimed from where its bones have put it, so that errors don't add up along a limb."""
    own = children[joint]
    wanted = np.einsum("fji,fcj->fci", outer.as_matrix(), places[:, own] - at[:, None])
    # One bone leaves its twist open. The small identity then chooses the least turn.
    left, _, right = np.linalg.svd(
        wanted.transpose(0, 2, 1) @ offsets[own] + (1e-4 * (offsets[own] ** 2).sum() + 1e-12) * np.eye(3)
    )
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    turn = Rotation.from_matrix(left @ right)
    with warnings.catch_warnings(action="ignore"):  # At gimbal lock, any of the equal answers will do.
        angles = turn.as_euler("ZXY")
    yield np.degrees(np.unwrap(angles, axis=0))
    for child in own:
        yield from _angles(
            child, children, offsets, places, at + (outer * turn).apply(offsets[child]), outer * turn
        )
