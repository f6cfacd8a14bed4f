"""Where episodes are played: each world moves the robot, draws its view and keeps the score."""
