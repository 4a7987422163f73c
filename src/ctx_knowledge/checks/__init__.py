"""Checks that span a whole project. They only read. Each of the three main ones includes the one before.

review      `ctx validate`: entries and tasks, missing files, anchors, references, secrets and documentation
drift       `ctx drift`: adds anchors that have changed, and mentioned paths that are gone, which needs git's history
triage      `ctx triage`: adds entries that overlap or have aged, and the weak points of the plan, and ranks it all
dismissals  the warnings that a person has looked at and settled, which all three leave out
"""
