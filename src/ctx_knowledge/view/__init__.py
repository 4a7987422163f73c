"""The HTML page: a front end that renders what `operations/view.py` gathers."""
