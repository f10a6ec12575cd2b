"""The program that `replay upgrade` runs in another release's interpreter.

It is passed as text, so it may use only what every release has. It writes each frame of the replay
to stdout as a MessagePack list. If it cannot, it writes the cause to a file instead.
"""

import os
import sys
from importlib import import_module
from pathlib import Path


def write_frames(path: str, last_tick: int) -> None:
    replay = import_module("wayfield").open_replay(path)
    encode = import_module("msgspec").msgpack.encode
    for frame in replay.frames(None, last_tick):
        table = frame.rows.dtype.descr, frame.rows.tobytes()
        shots = getattr(frame, "projectile_rows", frame.rows[:0]).tobytes()
        seen = frame.events, frame.resources, dict(getattr(frame, "vars", {})), shots
        sys.stdout.buffer.write(encode([frame.hash, *table, *seen]))


if __name__ == "__main__":
    replay_path, last, cause_path = sys.argv[1:]
    try:
        write_frames(replay_path, int(last))
    except BrokenPipeError:  # the reader has seen enough
        os._exit(1)
    except Exception as error:
        Path(cause_path).write_text(str(error), "utf-8", "backslashreplace")
        sys.exit(1)
