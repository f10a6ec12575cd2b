from tests.replay.conftest import cli  # noqa: F401
from tests.server.conftest import bounded, compiled, host, raw  # noqa: F401
