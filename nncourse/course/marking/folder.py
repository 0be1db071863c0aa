"""A folder of marks: what it holds so far, how a run adds to it, and what is then written."""

from collections.abc import Collection, Mapping
from pathlib import Path

from nncourse.course import CourseError
from nncourse.course.marking import old_marks, record, reports
from nncourse.course.marking.cases import digest
from nncourse.course.marking.changes import CHANGES, Changes, read_sheet
from nncourse.course.marking.gradebook import Gradebook, feedback_zip
from nncourse.course.marking.grades import Grade, grades_of
from nncourse.course.marking.homework import Homework
from nncourse.course.marking.output import Output
from nncourse.course.marking.record import RECORD, Entry, Record
from nncourse.course.marking.submissions import some
from nncourse.course.marking.tables import figure


class MarksFolder:
    """This is a folder of marks during one run.

    Nothing is written until `write`, so a run that stops leaves the folder as it was.
    """

    def __init__(self, path: Path, homework: Homework) -> None:
        self.path, self.homework = path, homework
        self.assignment = homework.assignment
        self.notes: list[str] = []  # for the teacher
        if path.is_file():
            raise CourseError(f"{path} is a file. Give a folder instead.")
        if (path / RECORD).exists():
            self.record = record.read(path / RECORD)
        else:
            self.record = old_marks.read(Output(path)) if path.exists() else Record()
        self.refuse_other_homework()

    def refuse_other_homework(self) -> None:
        """Stop if the results so far are of tasks that the homework lacks, or names otherwise."""
        marked, assignment = self.record.cases, self.assignment
        unset = [name for name in marked if name not in assignment.points]
        notebooks = self.record.notebooks or assignment.notebooks
        if unset or not set(notebooks) & set(assignment.notebooks):
            raise CourseError(
                f"{self.path} holds the marks of another homework, with "
                f"{some(unset or notebooks)}. Give a new folder as --out. To withdraw a task from "
                "homework that you have marked, leave it in and set its --points to 0."
            )
        for name, question in assignment.questions.items():
            old_names = [old for old in marked if marked[old] == digest(question)]
            if old_names and name not in old_names:
                raise CourseError(
                    f"The question that {self.path} knows as {old_names[0]} is {name} in "
                    f"{self.homework.folder}, so its marks would go to the wrong answers. Set the "
                    "homework again into the folder that students got, where questions keep their "
                    "names, or give a new folder as --out."
                )

    def read_changes(self, newcomers: Collection[str]) -> None:
        """Read the teacher's changes, and with them whatever they have typed into marks.csv."""
        students = [*self.record.entries, *newcomers]
        self.changes = Changes(self.path / CHANGES, students, self.assignment.points)
        for name, before in self.record.sheets.items():
            if Output(self.path).is_edited(name):
                self.record.sheets[name] = self.changes.adopt(self.path / name, before)
        by_hand = {name for (_, name), given in self.changes.given.items() if given.mark}
        for name, now in self.assignment.points.items():
            if name in by_hand and (old := self.record.points.get(name, now)) != now:
                self.notes.append(
                    f"{name} was out of {figure(old)}, and is now out of {figure(now)}. Your own "
                    f"marks for it count as they stand in {CHANGES}, so look at them again."
                )

    def ask_for_everyone(self, missing: Collection[str], afresh: Collection[str]) -> None:
        """Stop if some students' marks would come from other cases than the rest's."""
        if afresh and (missing := sorted(set(missing) - self.changes.removed)):
            raise CourseError(
                f"The results in {self.path} did not come from the cases that "
                f"{some(list(afresh))} would be marked on now, so nothing was written. Mark the "
                f"whole class again, with the late work among it. Still needed: the work of "
                f"{some(missing)}. If those are not students' names, give a new folder as --out."
            )

    def add(self, entries: Mapping[str, Entry], afresh: Collection[str]) -> None:
        """Take in a run's results. `afresh` names the exercises whose cases have changed."""
        earlier = self.record.entries
        incomplete = [
            row
            for row, new in entries.items()
            if row in earlier and set(afresh) & (earlier[row].answers().keys() - new.answers())
        ]
        self.ask_for_everyone(incomplete, afresh)
        if kept := sorted(earlier.keys() - entries.keys() - self.changes.removed):
            self.refuse_renamed(entries, kept)
            self.notes.append(f"Kept from earlier runs: {some(kept)}")
        for row, new in entries.items():
            self.notes += [f"{row}: {problem}" for problem in new.problems]
            if row in earlier:
                self.add_again(row, new, afresh)
            else:
                earlier[row] = new

    def refuse_renamed(self, entries: Mapping[str, Entry], absent: list[str]) -> None:
        """Stop if a hand-in has come again under a new name, which would make two rows of one."""
        earlier = self.record.entries
        answering = [row for row in absent if earlier[row].answers()]
        owners = {hand_in: row for row in answering for hand_in in earlier[row].hand_ins}
        for row, new in entries.items():
            if row not in earlier and (old := owners.get(new.hand_ins[0])):
                raise CourseError(
                    f"The files of {row} are the very ones that were marked as {old}'s, so nothing "
                    f'was written. To keep the old name, add --layout "PATH={old}", with the path '
                    f'of those files. To take the new one, add the row "{old},total,remove" to '
                    f"{self.path / CHANGES}. If these are two students, mark the two together."
                )

    def add_again(self, row: str, new: Entry, afresh: Collection[str]) -> None:
        """Take in another hand-in from a student who has a row, and note what it changes."""
        entry = self.record.entries[row]
        shares = {name: mark.share for name, mark in entry.marks.items()}
        for name in entry.take(new, afresh):
            if self.changes.of(row, name).mark is not None:
                self.notes.append(
                    f"{row}: {name} has a new answer. Your mark in {CHANGES} still counts."
                )
        for name, share in shares.items():
            if entry.marks[name].share != share:
                points = self.assignment.points[name]
                before, now = (figure(points * s) for s in (share, entry.marks[name].share))
                self.notes.append(f"{row}: {name} earned {before} before, and earns {now} now.")
        if older := sorted(name for name, _ in new.answers().items() - entry.answers().items()):
            self.notes.append(f"{row}: a later hand-in still counts for {', '.join(older)}.")

    def write(self, gradebook: Gradebook | None) -> None:
        """Save the results, and make the sheet, the pages and the gradebook from them."""
        assignment = self.assignment
        grades = grades_of(self.record.entries, assignment.points, self.changes)
        if gradebook:
            self.notes += gradebook.fill(grades)
        unread = self.ask_for_marks(grades)

        output = Output(self.path)
        self.changes.save()
        self.record.notebooks, self.record.points = assignment.notebooks, assignment.points
        self.record.save(self.path)  # all else can be made again from these two
        names, pages, for_moodle = reports.page_names(self.record.entries), {}, {}
        for grade in grades:
            page = reports.feedback(grade, self.homework)
            pages[grade.name] = self.put(output, names[grade.name], page)
            if grade.entry.student.platform == "Moodle" and grade.entry.student.number:
                for_moodle[grade.entry.student] = page
        files = {
            "marks.csv": reports.sheet(grades, assignment),
            "class.html": reports.summary(grades, self.homework, pages),
        }
        if assignment.questions:
            files["written.html"] = reports.written_answers(grades, self.homework)
        if for_moodle:
            files["feedback.zip"] = feedback_zip(for_moodle)
        if gradebook:
            files["gradebook.csv"] = gradebook.table.to_bytes()
        written = {name: self.put(output, name, content) for name, content in files.items()}
        self.record.sheets[written["marks.csv"]] = read_sheet(self.path / written["marks.csv"])
        self.record.save(self.path)
        output.remove_stale()

        if unread:
            self.notes.append(
                f"Written answers to read: {unread}. They are in "
                f"{self.path / written['written.html']}, and each has a row for your mark in "
                f"{self.path / CHANGES}."
            )
        see = ", ".join([*written.values(), "feedback/"])
        self.notes.append(f"Students marked: {len(grades)}. In {self.path}, see {see}")

    def put(self, output: Output, name: str, content: bytes) -> str:
        """Write a file, beside the teacher's if they have edited it, and return the name it got."""
        if (instead := output.write(name, content)) != name:
            self.notes.append(
                f"{self.path / name} has your edits in it, so it is kept as it is. "
                f"The current one is {instead}."
            )
        return instead

    def ask_for_marks(self, grades: list[Grade]) -> int:
        """Give each unread answer a row in changes.csv, and return how many there are."""
        unread = [
            (grade.name, question)
            for question in self.assignment.questions
            for grade in grades
            if grade.tasks[question].points is None
        ]
        for row, question in unread:
            if (row, question) not in self.changes.given:
                self.changes.add(row, question)
        return len(unread)
