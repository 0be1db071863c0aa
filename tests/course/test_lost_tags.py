import nbformat
import pytest

from nncourse.course import notebooks
from nncourse.course.editions import edition
from nncourse.support.paths import NOTEBOOKS


def test_a_lesson_stripped_of_its_metadata_makes_the_same_handout(tmp_path):
    lesson = NOTEBOOKS / "06_backpropagation.ipynb"
    stripped = nbformat.read(lesson, 4)
    for cell in stripped.cells:
        cell.metadata.clear()
    nbformat.write(stripped, copy := tmp_path / "copy.ipynb")
    whole, restored = (
        [cell.source for cell in edition(notebooks.read(path), "handout").cells]
        for path in (lesson, copy)
    )
    assert restored == whole and "A worked answer" not in "".join(restored)


@pytest.mark.parametrize("kind", ["homework", "handout"])
@pytest.mark.parametrize("tag", ["Worked", "WORKED "])
def test_a_tag_counts_however_it_is_capitalised(kind, tag):
    answer = nbformat.v4.new_markdown_cell("The bias only shifts.", metadata={"tags": [tag]})
    assert edition(nbformat.v4.new_notebook(cells=[answer]), kind).cells == []
