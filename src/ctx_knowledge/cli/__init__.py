"""The `ctx` command. Only this layer prints, prompts or exits."""
