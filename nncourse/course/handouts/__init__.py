"""Lessons as HTML pages that work offline."""
