"""Checks that span a whole project."""
