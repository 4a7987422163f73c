"""Finding entries again."""
