"""The Model Context Protocol server: a front end for agents."""
