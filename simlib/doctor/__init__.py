"""Checks a corpus for damage, and repairs what can be derived again. Read doctor.py first."""
