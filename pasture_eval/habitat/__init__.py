"""The Habitat backend. Only `server.py` imports habitat-sim, in a process of its own."""
