"""Where to go next, and when the search is over."""
