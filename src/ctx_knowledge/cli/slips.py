"""What to say of a command that does not exist."""

from typing import Any

from typer.core import TyperGroup

from ctx_knowledge.cli.commands import COMMANDS


class HelpfulGroup(TyperGroup):
    """Typer suggests only names that are spelt alike. This also knows a command that is in another group."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name = args[0]
        if name not in list(self.commands) and not name.startswith("-") and not ctx.resilient_parsing:
            hint = self._hint(args, is_nested=ctx.parent is not None)
            if hint:
                ctx.fail(f"No such command {name!r}. {hint}")
        return super().resolve_command(ctx, args)

    def _hint(self, words: list[str], *, is_nested: bool) -> str:
        name = words[0]
        if is_nested:
            hint = f"`ctx {self.name}` has: {', '.join(self.commands)}."
            if name in COMMANDS:
                hint += f" There is also `ctx {name}`."
            return hint

        meant = [line for line in COMMANDS if line.endswith(f" {name}")]
        swapped = " ".join(reversed(words[:2]))
        if swapped in meant:
            meant = [swapped]
        if not meant:
            return ""
        return f"Did you mean {', '.join(f'`ctx {line}`' for line in meant)}?"
