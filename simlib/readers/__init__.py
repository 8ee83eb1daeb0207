"""Reads files, folders, standard input, rows and URLs into documents. Start with paths.py, then formats.py."""
