"""The documents that people are typing in, kept decoded, because decoding costs more with every thread."""

import threading

from .document import Note

_MAX_BYTES = 32_000_000  # as stored
_OVERHEAD_BYTES = 100_000


class NoteCache:
    """Notes by owner and id, each with the version that it holds. A note is taken out while it is in use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[tuple[str, str], tuple[Note, str, int]] = {}

    def take(self, key: tuple[str, str]) -> tuple[Note, str] | None:
        with self._lock:
            entry = self._entries.pop(key, None)
        return entry and entry[:2]

    def put(self, key: tuple[str, str], note: Note, version: str, size: int) -> None:
        with self._lock:
            self._entries[key] = note, version, size + _OVERHEAD_BYTES
            excess = sum(size for _, _, size in self._entries.values()) - _MAX_BYTES
            while excess > 0:
                excess -= self._entries.pop(next(iter(self._entries)))[2]
