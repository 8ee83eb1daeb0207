from simlib.cli.main import run

run()
