"""Checks the backprop of any network, with only the learner's own loss to go by."""
