"""The web crawler: a stored frontier, a scheduler, politeness rules, and host leases that let workers share a crawl.

Read `worker.py` first, which has the loop. `crawl.py` has the entry points, and `state.py` the tables' rows.
"""
