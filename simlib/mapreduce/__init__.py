"""Runs `dedup` and `backfill` as mrjob jobs on Hadoop or Spark.

Read `dedup.py` or `backfill.py` first: they are the drivers. `steps/` has what the workers run.
"""
