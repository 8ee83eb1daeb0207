"""Fetches web pages safely: the HTTP client, URL rules, robots.txt and the browser. Start with client.py."""
