"""The parts of the HTML page, one module for each of its tabs. `operations/view.py` puts them together."""
