"""Adds documents to the corpus and deletes them. Read ingest.py first."""
