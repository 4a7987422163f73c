"""What an agent is handed, fitted to a budget: the briefing and the execution packet."""
