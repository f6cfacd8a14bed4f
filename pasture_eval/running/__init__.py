"""Plays episodes in worker processes and keeps their results."""
