"""The language of the user's system. `dojo --help` asks for it, so this imports next to nothing."""

import locale
import os
import sys


def system_language() -> str:
    names = [os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, names), "")
    if not name and sys.platform == "win32":
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return os.environ.get("LANGUAGE", "").split(":")[0] or name
