"""The neural networks: their one definition, their export, and how they are run."""
