"""The plan of jobs, their keys, and the record of a run. Never imports torch."""
