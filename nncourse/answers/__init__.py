"""A learner's answers. Their notebooks are the only record of them."""
