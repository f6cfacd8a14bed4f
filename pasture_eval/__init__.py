"""The PASTURE benchmark for language-driven object search, in generated homes."""
