"""What every JSON message carries, and the one message that the guard needs. Light to import."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    search_id: int = 0
    stamp: float = 0.0
    frame: str = "odom"


class Health(Message):
    """What keeps a node from working; nothing, when it is well."""

    node: str
    waiting_for: str = ""
    patient: bool = False  # the wait is expected, and may be long
    veto: str = ""  # why no search may go on
