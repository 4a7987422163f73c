"""What hooks give an agent as its conversation goes on, and what they keep so as to say nothing twice."""
