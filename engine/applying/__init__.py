"""From a plan to operations, and from their results to the journal."""
