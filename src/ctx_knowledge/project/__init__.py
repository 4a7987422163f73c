"""Where a project is, how it is set up, and how its files are read and written safely."""
