"""Bringing in logs that are not made of `##` entries."""
