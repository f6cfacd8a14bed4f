"""Pictures, video and text for people."""
