"""The server: the REST API and the pages, and the parts of them that the Airflow plugin shares.

Read `api.py` first. A request passes `guards.py` and a route, and `jobs.py` then sends its work to a worker pool.
"""
