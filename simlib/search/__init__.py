"""Keeps Elasticsearch or OpenSearch in step with the corpus, and searches it. Read publish.py first."""
