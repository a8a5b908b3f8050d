from pathlib import Path

import click

from dojo.cli.commands.class_options import data_option, existing_file, graders_option


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, show_default=True)
@click.option("--cert", type=existing_file, help="Serve HTTPS with this PEM certificate chain.")
@click.option("--key", type=existing_file, help="The certificate's private key.")
@click.option(
    "--behind-proxy", is_flag=True, help="Trust the one HTTPS proxy that stands in front."
)
@graders_option
@click.option("--demo", is_flag=True, help="Serve a sample class, which is gone when you stop.")
def command(
    data: Path,
    host: str,
    port: int,
    cert: Path | None,
    key: Path | None,
    behind_proxy: bool,
    graders: int | None,
    demo: bool,
) -> None:
    """Run a class: its pages, its API and its graders.

    The first start makes the class and prints a link that signs you in. With DOJO_DATABASE_URL
    (PostgreSQL) and DOJO_BROKER_URL (Redis) set, grading is left to dojo worker.

    Example: dojo serve --data my-class --port 8000
    """
    from dojo.cli.commands.class_access import require_confinement, require_extra, storage_errors

    if key and not cert:
        raise click.UsageError("--key needs --cert.")
    require_confinement()
    if demo:
        from dojo.grader import require_whole_dojo

        require_whole_dojo("sample class")
    require_extra()
    from dojo.cli.local.settings import home
    from dojo.cli.screens.banner import show_banner
    from dojo.server.running.http import Certificate
    from dojo.server.running.serving import Options, serve

    certificate = Certificate(cert, key) if cert else None
    with storage_errors():
        serve(
            Options(data, host, port, certificate, behind_proxy, graders, demo, [home()]),
            show_banner,
        )
