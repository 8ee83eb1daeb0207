"""The database: SQLite and PostgreSQL, documents and their texts, the inverted index and the work queue.

Read database.py first, then documents.py and index.py.
"""
