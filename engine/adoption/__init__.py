"""Writing configuration for objects that already exist."""
