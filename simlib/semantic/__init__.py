"""Finds translations and deep rewording by sentence embeddings. Read method.py first, then search.py."""
