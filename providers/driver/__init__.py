"""The kit that drivers are built from. See docs/writing-a-driver.md.

Nothing is imported here, so that asking the registry about a provider costs a run no time.
"""
