"""Crawling sites into the corpus. `jobs` has the ways in."""
