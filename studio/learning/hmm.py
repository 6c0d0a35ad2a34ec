"""`hmm`: a left-to-right hidden Markov model for each gesture, with Gaussian states."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gesture_db.takes import Floats
from studio.learning import baum_welch
from studio.learning.dtw import Templates
from studio.learning.matcher import Material
from studio.learning.model import BuiltIn
from studio.learning.sweep import Chain
from studio.sdk.jobs import Job

# All states share one variance, as a share of a frame's energy. Their own would collapse on a few takes.
VARIANCE = 0.15


@dataclass(frozen=True)
class Gaussians(Templates):
    @classmethod
    def learnt(cls, material: Material, job: Job) -> tuple[Self, Floats]:
        cores = [material.core_points(form) for form in range(len(material.points))]
        takes = [[(points.places, points.energies) for points in own] for own in cores]
        chains, spreads = baum_welch.learnt_chains(material, takes, _fit, job)
        return cls(chains), spreads


class Hmm(BuiltIn):
    matcher = Gaussians
    slow = True


def _fit(observed: Sequence[baum_welch.Observed]) -> Chain:
    from hmmlearn.hmm import GaussianHMM

    takes = [places.astype(float) for places, _ in observed]
    start = baum_welch.even_means(takes)
    energy = float(np.mean([energies.mean() for _, energies in observed])) + 1e-6
    unexplained = max(0.0, energy - float(np.mean([(take**2).sum(1).mean() for take in takes])))
    hmm = GaussianHMM(len(start), "diag", means_prior=start, means_weight=0.5, params="tm")
    hmm.n_features, hmm.means_, hmm.covars_ = start.shape[1], start, np.full(start.shape, VARIANCE * energy)
    dwells, tolls = baum_welch.train(hmm, takes)
    # The sweep adds squared distances, which are log-likelihoods but for a factor. It counts each state's
    # first frame once more for every frame of its dwell, so tolls are scaled by about half that factor.
    return Chain(2 * hmm.means_, (hmm.means_**2).sum(1) + unexplained, dwells, VARIANCE * energy * tolls)
