"""Extracts the article, metadata and links from a page's HTML, with no I/O. Start with page.py; records/ finds
comments.
"""
