"""Entries and tasks across commits and branches: what changed, what was lost, and how two sides merge."""
