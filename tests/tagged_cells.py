"""Cells for the notebooks that tests make."""

from nbformat.v4 import new_code_cell


def tagged(tag, source, **metadata):
    return new_code_cell(source, metadata={"tags": [tag], **metadata})
