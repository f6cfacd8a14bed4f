"""Find an object described in words, with a mobile robot and no training on the home."""
