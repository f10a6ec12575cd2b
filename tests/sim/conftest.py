import pytest

from tests.sim.stage import Stage


@pytest.fixture(params=["queue_pass_right", "flow"])
def each_model(request, monkeypatch):
    """Runs a test under each crowd model."""
    monkeypatch.setattr(Stage, "policy", request.param)


@pytest.fixture
def flow(monkeypatch):
    monkeypatch.setattr(Stage, "policy", "flow")
