"""The `simlib` command. Read `main.py` and `command.py` first, and then `ingest.py` as an example of a command.

Each name in `main.COMMANDS` is a module here. Its docstring is the command's help, `add_arguments` declares the flags,
and `run` does the work; in a group of commands, each verb is a function. A module imports the engine only inside its
functions, so that `--help` starts without numba.
"""
