"""Verifying many replays on a Dask cluster, whose workers need not see the files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wayfield_lab.parallel import run_jobs
from wayfield_lab.verify.hashes import Verdict, verify
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import ReplayFile


class _Upload(NamedTuple):
    file: Path
    data: bytes


def verify_on_cluster(
    files: Sequence[Path], scheduler: str
) -> Iterator[tuple[Path, Verdict | InputError | OSError]]:
    """Each file as it is finished with: its verdict, or why it has none."""
    unreadable: list[tuple[Path, InputError | OSError]] = []

    def uploads() -> Iterator[_Upload]:
        for file in files:
            try:
                ReplayFile(file)  # so that nothing but a replay is read whole and sent
                yield _Upload(file, file.read_bytes())
            except (InputError, OSError) as error:
                unreadable.append((file, error))

    for upload, answer in run_jobs(_verify_upload, uploads(), scheduler=scheduler):
        yield upload.file, answer or InputError(f"{upload.file}: its workers kept dying")
    yield from unreadable


def _verify_upload(upload: _Upload) -> Verdict | InputError:
    with TemporaryDirectory(prefix="wayfield-verify-") as folder:
        copy = Path(folder, "replay.wfr")
        copy.write_bytes(upload.data)
        try:
            return verify(ReplayFile(copy))
        except InputError as error:
            return InputError(str(error).replace(str(copy), str(upload.file)))
