"""The jobs of the search engine, but for `publishing`, which feeds it."""
