"""Markdown as text plus positions. Nothing here knows what an entry is."""
