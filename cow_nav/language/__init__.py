"""From words to a target, its attributes and its relations to other things."""
