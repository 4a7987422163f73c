"""What an agent is handed, fitted to a budget: briefings, packets, and the advice that hooks give."""
