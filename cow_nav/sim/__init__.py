"""Generated homes, and a headless simulator of a robot with an RGB-D camera in them."""
