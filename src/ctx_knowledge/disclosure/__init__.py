"""Folding entries into themes: the proposal, the plan and the mover."""
