"""The dependency DAG of a configuration."""
