"""The newest value from one process, for any number of others: how pictures travel."""

import mmap
import os
import pickle
import struct
import tempfile
from typing import ClassVar, Generic, TypeVar

T = TypeVar("T")
_HEADER = struct.Struct("QQ")
_CAPACITY = 48 << 20


class SharedLatest(Generic[T]):
    """Shared memory with one writer. It can be anywhere in a `Worker`'s arguments.

    There is no lock for a frozen or killed process to hold: the serial number is odd during a write, and a
    reader discards what it copied if the number has moved.
    """

    open_fds: ClassVar[set[int]] = set()

    def __init__(self, fd: int | None = None) -> None:
        if fd is None:
            with tempfile.TemporaryFile(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as file:
                file.truncate(_CAPACITY)
                fd = os.dup(file.fileno())
        self.fd = fd
        SharedLatest.open_fds.add(fd)
        self._memory = mmap.mmap(fd, _CAPACITY)
        self._seen = 0

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return SharedLatest, (self.fd,)

    def put(self, value: T) -> None:
        data = pickle.dumps(value, protocol=5)
        serial = _HEADER.unpack_from(self._memory)[0] | 1
        _HEADER.pack_into(self._memory, 0, serial, len(data))
        self._memory[_HEADER.size : _HEADER.size + len(data)] = data
        _HEADER.pack_into(self._memory, 0, serial + 1, len(data))

    def take(self) -> T | None:
        """The value, if there is one that this reader has not had yet."""
        serial, size = _HEADER.unpack_from(self._memory)
        # A header is zeroed before it is packed, so a reader can catch it half written.
        if serial % 2 or serial in (0, self._seen) or not size:
            return None
        data = self._memory[_HEADER.size : _HEADER.size + size]
        if _HEADER.unpack_from(self._memory) != (serial, size):
            return None
        self._seen = serial
        value: T = pickle.loads(data)
        return value

    def close(self) -> None:
        self._memory.close()
        SharedLatest.open_fds.discard(self.fd)
        os.close(self.fd)
