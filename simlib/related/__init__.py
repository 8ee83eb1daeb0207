"""Finds the stored articles and paragraphs on the same subject as a text, by keywords and TF-IDF vectors.

Read `related.py` first.
"""
