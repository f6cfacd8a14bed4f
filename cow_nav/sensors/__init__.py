"""From drivers' messages to frames. Live topics and bags share this, so it imports no ROS."""
