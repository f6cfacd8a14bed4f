"""From a goal to a path and a safe velocity."""
