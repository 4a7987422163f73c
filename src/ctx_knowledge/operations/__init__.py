"""One function for each thing that a user can do. Every front end calls these, and nothing below them.

An operation takes the project and a typed request, does its writing in one transaction, and returns a type from
`results` that carries its warnings. It refuses with `CtxError`, having changed no file. It never prints or prompts.
"""
