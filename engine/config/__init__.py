"""Blocks to typed configuration."""
