"""Opening a file for one writer, in this process or any other. Readers are not held up."""

import errno
import os
import sys
from contextlib import suppress
from io import FileIO
from os import PathLike
from typing import Literal

if sys.platform != "win32":
    import fcntl


class ExclusiveFile(FileIO):
    """An unbuffered file that holds a lock until it is closed, or its process dies.

    Mode `a` leaves what the file holds as it is, so that a refused writer destroys nothing.
    """

    def __init__(self, path: str | PathLike[str], mode: Literal["a", "x"]) -> None:
        super().__init__(path, mode)
        self._process = os.getpid()
        if sys.platform == "win32":
            return
        try:
            fcntl.flock(self, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            super().close()
            raise OSError(errno.EBUSY, "another recorder is writing it", str(path)) from None
        except OSError:
            pass  # a file system that has no locks can still hold replays

    def cut_to(self, size: int) -> None:
        if os.fstat(self.fileno()).st_size > size:
            self.truncate(size)

    def close(self) -> None:
        # A forked child shares the lock: it must neither keep it alive nor give it up.
        if sys.platform != "win32" and not self.closed and self._process == os.getpid():
            with suppress(OSError):
                fcntl.flock(self, fcntl.LOCK_UN)
        super().close()
