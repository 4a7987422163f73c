"""Entries that a project reads and never writes: the records of its sources, and the entries of other projects.

`listing.py` gives the places that hold them. Hooks import it and the places, so those load no parser until a file is
parsed. `twins.py` sees to it that what is in two places counts once.
"""
