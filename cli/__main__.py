from dojo.cli.main import run

run()
