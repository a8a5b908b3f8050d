"""Showing access codes, which can be seen only once."""

from collections.abc import Sequence

from dojo.cli.screens.drawing import table
from dojo.cli.screens.layout import say, show
from dojo.cli.screens.output import print_json
from dojo.server.people.codes import NewCode, as_records


def show_codes(codes: Sequence[NewCode], as_json: bool) -> None:
    if as_json:
        print_json(as_records(codes))
    elif codes:
        rows = [(new.name, new.email or new.details, new.code) for new in codes]
        show(table(("Name", "Email", "Code"), rows, flexible=0))
        say("\nEach code is shown only now. A student opens the class's address, and types it.")
        say("In a terminal, they run: dojo login CODE --server URL")
