import pytest

from wayfield import InputError, load_scenario


@pytest.fixture
def refusal():
    """The one line with which a source is refused."""

    def load(source, players=None):
        with pytest.raises(InputError) as caught:
            load_scenario(source, players)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return load
