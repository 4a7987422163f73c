"""The artifact graph: what changes with what, and on what evidence."""
