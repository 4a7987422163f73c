"""Where other programs meet ctx: git, agents' clients and test runners."""
