"""The episodes: staged in generated homes, put into words, and proved."""
