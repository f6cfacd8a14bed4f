"""Where the robot can drive, and what it has looked at."""
