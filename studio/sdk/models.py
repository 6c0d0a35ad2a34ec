"""The contract for recognisers. Register one under the entry point group `studio.models`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from numpy.typing import NDArray

from gesture_db.body import BodyPart
from gesture_db.channels import Stream
from gesture_db.errors import MissingChannelsError, StudioError
from gesture_db.takes import Chunk, Take
from studio.sdk.jobs import Job
from studio.sdk.sensors import Picture

FIRING_SIMILARITY = 0.5
"""Every model's similarity has one scale: 1 is a copy of a take, 0 is unrelated, and this is just enough."""

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Gesture:
    name: str
    takes: tuple[Take, ...]  # At least one.
    parts: frozenset[BodyPart] = frozenset()  # None chosen: the whole body.
    mirror: bool = False
    sensitivity: float = 0.0  # -1 to 1; above 0 it fires more readily.


@dataclass(frozen=True)
class Lesson:
    """All that a recogniser learns from."""

    streams: tuple[Stream, ...]
    gestures: tuple[Gesture, ...]  # At least one.
    background: tuple[Take, ...] = ()

    def of(self, kind: str) -> Lesson:
        """With only the takes that are "movement", or only those that are "pictures"."""

        def own(takes: tuple[Take, ...]) -> tuple[Take, ...]:
            return tuple(take for take in takes if bool(take.picture) == (kind == "pictures"))

        gestures = (replace(gesture, takes=own(gesture.takes)) for gesture in self.gestures)
        return Lesson(
            self.streams, tuple(gesture for gesture in gestures if gesture.takes), own(self.background)
        )


@dataclass(frozen=True)
class Match:
    label: str
    similarity: float  # 0 to 1; not relative to the other gestures, so all may be low.


@dataclass(frozen=True)
class Detection:
    """A gesture has fired. Times are seconds on the clock of the rows that were fed."""

    label: str
    start: float
    end: float
    fired_at: float  # The time of the row whose arrival completed the decision.
    similarity: float
    held: bool = False  # A held pose, which a Release will follow.


@dataclass(frozen=True)
class Release:
    """A held pose has ended."""

    label: str
    fired_at: float


@dataclass(frozen=True)
class Meter:
    """How one gesture stands at this moment."""

    similarity: float  # Of the part done so far.
    progress: float  # 0 to 1 through the gesture.


class Listener(ABC):
    """Follows one performance, with no memory of any other."""

    @abstractmethod
    def feed(self, *chunks: Chunk) -> list[Detection | Release]:
        """Report each gesture once, however the rows are split into chunks.

        A chunk has the role and channel order of one of the model's streams; others are ignored.
        Chunks given together, one for each role at most, arrive in the order of their rows' times.
        """

    def see(self, picture: Picture) -> list[Detection | Release]:
        """For a model that `sees_pictures`. It is called on a thread of its own, with the newest picture."""
        return []

    @abstractmethod
    def meters(self) -> dict[str, Meter]:
        """By label."""

    def warm(self) -> None:  # noqa: B027 - Most have nothing to load.
        """Load what only a cue would load. It has been fed some noise, and is thrown away afterwards."""


class Model(ABC):
    """What training gives. It never changes, so a show plays on while the next one is trained."""

    labels: tuple[str, ...]
    streams: tuple[Stream, ...]  # Those that it listens to.
    sees_pictures = False

    @abstractmethod
    def similarities(self, take: Take) -> dict[str, float]:
        """How like each gesture the whole take is."""

    @abstractmethod
    def listen(self) -> Listener: ...

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that `Recogniser.load` needs, as plain arrays: projects hold no pickles."""

    def curves(self) -> dict[str, list[float]]:
        """How its training went, by title."""
        return {}

    def classify(self, take: Take) -> Match:
        """The likeliest gesture, however unlike it is."""
        similarities = self.similarities(take)
        label = max(similarities, key=similarities.__getitem__)
        return Match(label, similarities[label])

    def spot(self, take: Take) -> list[Detection]:
        """What would fire live, in seconds from the take's first frame."""
        events = self.listen().feed(*self.tracks_of(take.shifted(-take.start_s)))
        return [event for event in events if isinstance(event, Detection)]

    def tracks_of(self, take: Take) -> list[Chunk]:
        """The take's rows as this model's streams. It may lack some sensors, but not all, nor part of one."""
        if take.picture or not self.streams:
            raise StudioError(
                f"{take.source or 'The take'} can't be followed as movement. "
                "Pictures can only be classified, by a project that has hand shapes."
            )
        tracks, present = [], {name for track in take.tracks for name in track.stream.names}
        for stream in self.streams:
            if (track := take.track(stream)) is not None:
                tracks.append(track)
            elif 0 < len(missing := [n for n in stream.names if n not in present]) < len(stream.names):
                raise MissingChannelsError(take.source or "The take", missing)
        if not tracks:
            raise MissingChannelsError(take.source or "The take", self.streams[0].names)
        return tracks


class Recogniser(ABC):
    """A way of learning gestures. It is constructed with no arguments."""

    version: ClassVar[int] = 1  # Raise it when stored arrays change meaning: they are then trained again.
    slow: ClassVar[bool] = False  # Training takes more than a second or two.
    learns: ClassVar[str] = "movement"  # Or "pictures". It is given only takes of that kind.
    compared: ClassVar[bool] = True  # Whether `compare` tries it when no model is named.

    @abstractmethod
    def train(self, lesson: Lesson, job: Job) -> Model:
        """The same lesson gives the same model. Reports progress to `job`, which may cancel it."""

    @abstractmethod
    def load(self, arrays: Arrays) -> Model: ...
