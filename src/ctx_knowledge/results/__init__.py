"""What operations return: typed dictionaries, which are also the commands' `--json` and the API's types.

A released key stays, with its type. A result may gain keys.
"""
