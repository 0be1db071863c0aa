"""Some tools strip metadata, and a lesson without its tags would be handed out with its answers."""

from nbformat import NotebookNode, from_dict

from nncourse.answers.released import digest, is_released, releases


def restore_tags(notebook: NotebookNode) -> None:
    """If the cells that come from a lesson have lost all their tags, give them back."""
    if has_our_tags(notebook):
        return
    digests = [digest(cell.source) for cell in notebook.cells]
    release = max(releases(), key=lambda cells: sum(key in cells for key in digests))
    for cell, key in zip(notebook.cells, digests, strict=True):
        if not cell.metadata.get("tags"):
            cell.metadata.update(from_dict(release.get(key, {})))
    if has_our_tags(notebook):
        tag_answered_exercises(notebook)


def has_our_tags(notebook: NotebookNode) -> bool:
    """Return whether a notebook still has the lessons' tags.

    `worked` or `shown` on a teacher's own cell may have been added after the loss.
    """
    tagged = [cell for cell in notebook.cells if cell.metadata.get("tags")]
    return any("exercise" in cell.metadata.tags or is_released(cell) for cell in tagged)


def tag_answered_exercises(notebook: NotebookNode) -> None:
    """Give the exercises' cells their tags back.

    A stub that has been filled in is known by its last line, the call of `check`.
    """
    from nncourse.exercises import EXERCISES

    names = {exercise.stub.splitlines()[-1]: name for name, exercise in EXERCISES.items()}
    for cell in notebook.cells:
        if cell.cell_type != "code" or cell.metadata.get("tags") or is_released(cell):
            continue
        for line in cell.source.splitlines():
            if line in names:
                cell.metadata.update(
                    from_dict({"tags": ["exercise"], "nncourse": {"exercise": names[line]}})
                )
