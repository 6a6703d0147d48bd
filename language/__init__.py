"""HCL: its syntax, values, evaluator and functions. Knows nothing of resources or providers."""
