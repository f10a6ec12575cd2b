from tests.replay.conftest import cli  # noqa: F401
from tests.server.conftest import bounded, clock, compiled, host, raw  # noqa: F401
