"""Connecting ctx to git and to agents' clients, and checking that it worked."""
