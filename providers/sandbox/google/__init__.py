"""Google: Cloud TPU, GKE on-prem node pools, and the exchange of credentials for tokens."""
