"""Tasks from other trackers. Each reader gives tickets, which `importer.py` adds to TASKS.md."""
