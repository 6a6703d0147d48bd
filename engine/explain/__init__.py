"""What a plan means: why each object is replaced, which changes are only renames, and what must stay hidden."""
