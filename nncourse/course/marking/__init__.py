"""Homework: set it, mark it in a sandbox, and report on the class."""
