"""compare's part of the agent. The first side sends what it computes, and the second holds its own run to that."""
