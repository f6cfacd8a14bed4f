"""The agents that ship with the harness."""
