"""Where dojo keeps a user's files, what they have set, and which quests that gives them."""

import os
from pathlib import Path

import msgspec
import platformdirs

from dojo.cli.local.files import read_stored, write_stored
from dojo.grader import Quest, _, find_quest

SETTINGS_FORMAT = 1


class Settings(msgspec.Struct, kw_only=True):
    format: int = SETTINGS_FORMAT
    lang: str = ""  # "" follows the system
    quests: list[str] = []  # folders of quest folders, beside the bundled ones
    fetched_from: dict[str, str] = {}  # the address of each of those that dojo fetched


def home() -> Path:
    """The folder of everything that dojo keeps for this user. It may not exist yet."""
    if chosen := os.environ.get("DOJO_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("dojo-quests", appauthor=False)


def class_folder() -> Path:
    """The part of the home that holds a class's login, quests and unsent work."""
    return home() / "class"


def load_settings() -> Settings:
    path = home() / "settings.json"
    next_step = _("Fix that file, or delete it to go back to the default settings.")
    return read_stored(path, Settings, SETTINGS_FORMAT, next_step) or Settings()


def save_settings(settings: Settings) -> None:
    write_stored(home() / "settings.json", settings)


def quest_places() -> list[Path]:
    """The user's own folders of quests."""
    return [Path(folder).expanduser() for folder in load_settings().quests]


def resolve_quest(name: str) -> Quest:
    """The quest that QUEST means on a command line: an id, a part of one, or a path."""
    return find_quest(name, quest_places())
