"""Types and values, following the rules of cty."""
