"""Checks documents against a corpus or against each other, and makes the reports.

Read check.py first, and method.py for the matching methods.
"""
