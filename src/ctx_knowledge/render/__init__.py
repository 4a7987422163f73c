"""Results as lines of text, for the front ends that share the wording. Nothing here reads a file."""
