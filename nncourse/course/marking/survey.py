"""Find the one layout of the manual that fits every hand-in, or say why there may be two.

The manual has a file for each student, a folder or zip for each, and students' folders in groups'
folders. A layout fits if no hand-in looks like the work of several people, and no two hand-ins look
like the work of one. The evidence is the files' names, and the exercises that each file answers.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import combinations

from nncourse.course.marking.files import File
from nncourse.course.marking.homework import Homework
from nncourse.course.marking.layouts import is_late, name_in, stem
from nncourse.course.marking.students import Doubt, spelling, words

Answered = frozenset[str]  # the exercises that a file answers
SECOND_COPY = re.compile(r"( ?\(\d+\)|-Copy\d+)+$")


def by_folder(files: Collection[File], depth: int) -> dict[str, list[File]]:
    """Return the files in each folder or zip at this depth. Those that lie loose are under ""."""
    folders = defaultdict(list)
    for file in files:
        folders[file.parts[depth] if len(file.parts) > depth + 1 else ""].append(file)
    return dict(folders)


def overlap(answered: Collection[Answered]) -> bool:
    """Return whether two of these answer the same exercise, as the work of two students does."""
    return sum(map(len, answered)) > len(frozenset().union(*answered))


def path_to(file: File, depth: int) -> str:
    """Return the folders above this depth, as the start of a layout."""
    return "".join(f"{part}/" for part in file.parts[:depth])


class Survey:
    """A survey works out which layout the hand-ins have.

    In each method, `depth` is the place in the files' paths of the folder that is looked at.
    """

    def __init__(self, homework: Homework, earlier: Collection[str]) -> None:
        self.homework = homework
        self.students = {spelling(row) for row in earlier}
        self.groups = {spelling(row.rpartition("/")[0]) for row in earlier if "/" in row}

    def layouts(self, files: list[File]) -> list[str]:
        """Return what --layout would have to say about these files. Raise `Doubt`."""
        depth = 0
        while self.is_around_the_class(files, depth):
            depth += 1
        folders = by_folder(files, depth)
        loose = folders.pop("", [])
        above = "*/" * depth
        layouts = [f"{above}STUDENT"]
        hand_ins = list(folders.values())
        if not self.work(loose) and self.are_groups(folders, depth):
            layouts.append(f"{above}GROUP/STUDENT")
            depth += 1
            groups = [by_folder(group, depth) for group in hand_ins]
            hand_ins = [own for group in groups for name, own in group.items() if name]
        self.check_folders(hand_ins, depth, layouts, beside_files=bool(self.work(loose)))
        self.check_files(self.work(loose), above)
        return layouts

    def work(self, files: list[File]) -> list[File]:
        """Return the notebooks, and those Python files that are more than helpers."""
        return [file for file in files if file.suffix == ".ipynb" or self.homework.work_in(file)]

    def label(self, file: File) -> str:
        """Return what a file has been called, apart from the name that it was set under."""
        return name_in(stem(file), file, self.homework)

    def labels(self, files: list[File], depth: int) -> dict[str, Answered]:
        """Return a folder's labels that could be people's names, and what each answers."""
        found: dict[str, Answered] = defaultdict(frozenset)
        for file in self.work(files):
            label = SECOND_COPY.sub("", self.label(file))
            if label and words(label) != words(stem(file, depth)):
                found[spelling(label)] |= self.homework.work_in(file)
        return found

    def has_a_set_name(self, files: list[File]) -> bool:
        """Return whether a notebook kept its name, so only its folder can say whose it is."""
        return not all(map(self.label, self.work(files)))

    def places(self, files: list[File], depth: int) -> set[tuple[str, ...]]:
        """Return the subfolders of a folder in which there is work. The folder itself is ()."""

        def place(file: File) -> tuple[str, ...]:
            inner = (stem(file, i) for i in range(depth + 1, len(file.parts) - 1))
            return tuple(folder for folder in inner if not self.homework.is_own_name(folder))

        return set(map(place, self.work(files)))

    def is_around_the_class(self, files: list[File], depth: int) -> bool:
        """Return whether one folder holds everyone's work, as when the teacher zipped it."""
        folders = by_folder(files, depth)
        if len(folders) > 1 or "" in folders:
            return False
        name, places = stem(files[0], depth), self.places(files, depth)
        if spelling(name) in self.students | self.groups:
            return False
        if is_late(name) or self.homework.is_own_name(name) or len(places - {()}) > 1:
            return True
        return not self.has_a_set_name(files) and overlap(self.labels(files, depth).values())

    def are_groups(self, folders: dict[str, list[File]], depth: int) -> bool:
        """Return whether every folder holds students' folders."""
        places = [found for own in folders.values() if (found := self.places(own, depth))]
        if not places or any(() in found for found in places) or any(map(is_late, folders)):
            return False
        if any(spelling(folder) in self.groups for folder in folders):
            return True
        members = [{place[0] for place in found} for found in places]
        alike = all(names == members[0] for names in members)  # as old/ and new/ would be
        return not alike and any(len(names) > 1 for names in members)

    def check_folders(
        self, hand_ins: list[list[File]], depth: int, layouts: list[str], beside_files: bool
    ) -> None:
        """Raise `Doubt` unless each folder is plainly one student's."""
        all_places = {place for own in hand_ins for place in self.places(own, depth)}
        all_alike = len(hand_ins) > 1 and len(all_places) == 1
        names_kept = any(map(self.has_a_set_name, hand_ins))
        # A label that two folders have, such as "homework", is nobody's name.
        uses = Counter(label for own in hand_ins for label in self.labels(own, depth))
        folders_name_people = names_kept or any(count > 1 for count in uses.values())

        def objection(own: list[File]) -> str:
            """Say why a folder may not be one student's, or return ""."""
            places, labels = sorted(self.places(own, depth)), self.labels(own, depth)
            folder = stem(own[0], depth)
            if is_late(folder):
                return "may be one student's, or hold the late work of others"
            if len(places) > 1:
                return "has work in several folders, which may be several students'"
            if len(labels) > 1 and (overlap(labels.values()) or not folders_name_people):
                return "has files with different names, which may be several students'"
            if known := [label for label in labels if label in self.students]:
                return f"may be a student, or just hold the file of {known[0]}"
            if spelling(folder) in self.students or own[0].parts[depth] != folder:  # or it is a zip
                return ""
            if any(places) and not all_alike:
                return f"may be a student, or a group that has only {places[0][0]} in it"
            strangers = [label for label in labels if not words(folder) <= words(label)]
            unusual = beside_files or not folders_name_people
            if strangers and unusual and not self.has_a_set_name(own):
                return f"may be a student, or just hold the file of {strangers[0]}"
            return ""

        unclear = [(own, reason) for own in hand_ins if (reason := objection(own))]
        if unclear:
            inside = [f"{self.parting(own, depth)}STUDENT" for own, _ in unclear]
            first, reason = unclear[0]
            as_groups = [*layouts, f"{path_to(first[0], depth)}GROUP/STUDENT"]
            readings = [layouts, as_groups]
            if len(unclear) < len(hand_ins) or len(unclear) == 1:
                readings.append([*layouts, *inside])
            raise Doubt(f"{path_to(first[0], depth + 1)} {reason}", *readings)

    def parting(self, own: list[File], depth: int) -> str:
        """Return the folder in which the paths of a hand-in's files part, if they do."""
        work = self.work(own)
        shared = len(os.path.commonprefix([file.parts for file in work]))
        parts_there = len(self.places(own, depth)) > 1 or len(self.labels(own, depth)) > 1
        return path_to(work[0], shared) if parts_there else path_to(own[0], depth + 1)

    def check_files(self, loose: list[File], above: str) -> None:
        """Raise `Doubt` unless each loose file plainly names its student."""
        readings = [f"{above}STUDENT"], [f"{above}STUDENT_*"], [f"{above}*_STUDENT"]
        answered: dict[str, Answered] = defaultdict(frozenset)
        for file in loose:
            if not (label := self.label(file)):
                raise Doubt(f"{file} does not say whose it is", readings[0])
            answered[label] |= self.homework.work_in(file)
        spelt = defaultdict(list)
        sharing: dict[str, dict[Answered, str]] = defaultdict(dict)
        for label, exercises in answered.items():
            spelt[spelling(label)].append(label)
            for word in words(label):
                sharing[word][exercises] = label
        for labels in spelt.values():
            if overlap([answered[label] for label in labels]):
                raise Doubt(f"{labels[0]} and {labels[1]} may be one student or two", *readings)
        # bob_part1 and bob_part2 share a word, and each answers what the other does not.
        for labelled in sharing.values() if len(self.homework.notebooks) > 1 else []:
            for first, second in combinations(filter(None, labelled), 2):
                pair = labelled[first], labelled[second]
                if not first & second and spelling(pair[0]) != spelling(pair[1]):
                    raise Doubt(f"{pair[0]} and {pair[1]} may be one student or two", *readings)
