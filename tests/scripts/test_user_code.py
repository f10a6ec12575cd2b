import pickle

import pytest

from wayfield_protocol.errors import InputError
from wayfield_protocol.user_code import SOURCE_BYTES_MAX, read_code

SOURCE = """from dataclasses import dataclass
seen = []

@dataclass
class Bot:
    name: "str" = "é"
"""


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_copy_loads_without_the_file_and_shares_no_globals(tmp_path, start, newline):
    path = tmp_path / "my bot.py"
    path.write_text(start + SOURCE, "utf-8", newline=newline)
    whole, member = pickle.loads(pickle.dumps((read_code(path), read_code(f"{path}:Bot"))))
    path.unlink()
    assert member.load()().name == "é"
    assert whole.load().seen is not whole.load().seen


def test_a_file_imports_its_neighbour(tmp_path):
    (tmp_path / "neighbour_of_a_bot.py").write_text("N = 3")
    (tmp_path / "bot.py").write_text("from neighbour_of_a_bot import N")
    assert read_code(tmp_path / "bot.py:N").load() == 3


@pytest.mark.parametrize(
    "data, name, said",
    [
        (None, "", "bot.py: No such file"),
        (b"x = 1\ndef f(:\n", "", "bot.py, line 2: SyntaxError"),
        (b"x = 1\n\nraise KeyError('a\\nb')", "", "bot.py, line 3: KeyError"),
        (b"raise SystemExit", "", "bot.py, line 1: SystemExit"),
        (b"x = 1", ":Bot", "defines nothing called `Bot`"),
        (b"Bot = 1", ":bot", "did you mean `Bot`"),
        ("x = 1".encode("utf-16"), "", "save it as UTF-8"),
        pytest.param(b"#" * (SOURCE_BYTES_MAX + 1), "", "may be 4,194,304 bytes", id="long"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, data, name, said):
    if data is not None:
        (tmp_path / "bot.py").write_bytes(data)
    with pytest.raises(InputError, match=said) as caught:
        read_code(f"{tmp_path}/bot.py{name}").load()
    assert "\n" not in str(caught.value)
