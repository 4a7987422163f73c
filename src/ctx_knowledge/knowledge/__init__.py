"""Pages, their entries and themes, and the rules that they keep."""
