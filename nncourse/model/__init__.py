"""Training a network, and keeping it."""
