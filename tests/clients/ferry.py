"""Words from the demo project, by which a test tells which entry reached the model."""

RULE = "Never store a card number"
QUESTION = "Why does the timetable offer a 02:15 sailing on the night when daylight saving starts?"
FOR_THE_QUESTION = "A timetable in local time has gaps and doubles"
FOR_GATES = "The slipway has no signal"
FOR_HOLDS = "Each abandoned basket kept its hold"
# The arguments of a `ctx_add`.
TASK = {"type": "task", "content": "Oil the winch"}
