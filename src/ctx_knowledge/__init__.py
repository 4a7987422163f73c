"""Keep a project's Markdown memory complete, and small enough to read."""
