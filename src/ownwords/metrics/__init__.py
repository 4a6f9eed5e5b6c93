"""Scores and intervals, computed from the rows that evaluation leaves."""
