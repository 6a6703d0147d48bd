"""The provider contract, and everything that implements it."""
