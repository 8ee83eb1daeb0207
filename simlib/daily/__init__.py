"""The daily job, which `simlib run` and Airflow share. Read run.py first: it lists the stages."""
