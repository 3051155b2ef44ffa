from typer.main import get_command

from tensorcase.cli import app
from tensorcase.frameworks import NAMES


def test_the_help_of_list_names_every_framework():
    (option,) = [each for each in get_command(app).commands["list"].params if each.name == "framework"]
    assert [name for name in NAMES if name not in option.help] == []
