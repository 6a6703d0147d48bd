"""What exists: the snapshot, its journal and history, and where they are kept."""
