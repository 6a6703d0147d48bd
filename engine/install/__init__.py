"""Finding, fetching and verifying providers and modules."""
