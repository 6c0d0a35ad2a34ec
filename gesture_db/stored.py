"""What all of a manifest's records are made from."""

from __future__ import annotations

import secrets
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]  # Ids name files, so they can hold no path.


def new_id() -> str:
    return secrets.token_hex(8)


class Stored(BaseModel):
    # Fields that this version doesn't know are kept, so that saving never drops them.
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    def changed(self, **fields: Any) -> Self:
        """A checked copy with other values for some fields."""
        return self.model_validate({**dict(self), **fields})


class Record(Stored):
    """Random ids, revisions and tombstones let two people's copies of a project be merged."""

    table: ClassVar[str]  # The manifest's field that holds this kind of record.

    id: Id = Field(default_factory=new_id)
    revision: int = 0
    deleted: bool = False


class Span(Stored):
    """A range of a clip, in seconds on that clip's clock, both ends included."""

    recording: Id
    clip: int = Field(default=0, ge=0)
    start_s: FiniteFloat
    end_s: FiniteFloat
