"""From frames and nouns to things in 3D."""
