"""Goals and tasks in TASKS.md, and the graph that they form."""
