"""`ctx hook …`: a front end that an agent's client runs at each step, so it imports little."""
