import re
from itertools import islice
from random import Random

import numpy as np
import pytest
from by_hand import Printed, Student, plain

import nncourse as nc
from nncourse.course.handouts.worksheets import marked
from nncourse.exercises import EXERCISES, practice
from nncourse.problems.judging import judge, judge_one, key_spans, read
from nncourse.problems.topics import TOPICS, problems

each_topic = pytest.mark.parametrize("topic", TOPICS)


def drawn(topic, seeds=range(25)):
    return [next(problems(topic, seed)) for seed in seeds]


def typed(problem, values):
    return [f"{value:.{problem.places}f}" for value in values]


def statuses(problem, texts):
    return [judgement.status for judgement in judge(problem.steps, problem.places, texts)]


def hold_against_a_student(topic, problem, random):
    printed, places = Printed(problem), problem.places
    exact = Student(printed).answers(topic)
    assert [step.value for step in problem.steps] == pytest.approx(exact, abs=1e-12)
    key = [re.search("<b>(.*)</b>", step.worked(places))[1] for step in problem.steps]
    assert [float(read(text)) for text in key] == pytest.approx(exact, abs=0.51 * 10**-places)
    assert set(statuses(problem, key)) == {"right"}
    for extra in ([0], [0, 0, 1, 9]):  # decimals kept: rounding always, and only now and then
        student = Student(printed, lambda x, extra=extra: round(x, places + random.choice(extra)))
        assert set(statuses(problem, typed(problem, student.answers(topic)))) == {"right"}
    if topic == "cost":
        assert len(set(np.ravel(printed.arrays["H"]))) == 6
        thetas = [printed.arrays["Θ(1)"], printed.arrays["Θ(2)"]]
        outputs = nc.feedforward(thetas, printed.arrays["X"], printed.neuron)
        assert outputs.round(2).tolist() == printed.arrays["H"]
    if printed.neuron == "relu" and topic in ("forward", "backprop"):
        assert sorted([exact[1] > 0, exact[3] > 0]) == [False, True]


def hold_the_slips(problem):
    """Each is called wrong, and by its name. Only a ReLU may make one harmless at some step."""
    key = key_spans(problem.steps, problem.places)
    for step in problem.steps:
        for slip in step.slips:
            if slip in problem.harmless:
                assert problem.design.neuron == "relu"
                assert slip.formula.value == pytest.approx(step.value)
                continue
            (text,) = typed(problem, [slip.formula.value])
            judgement = judge_one(step, read(text), problem.places, key, own=key, after=[])
            assert slip in judgement.slips, (step.name, slip.name)


@each_topic
@pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(1000), marks=pytest.mark.slow)], ids=len
)
def test_the_key_is_right_rounding_passes_and_slips_do_not(topic, seeds):
    for seed, problem in zip(seeds, drawn(topic, seeds), strict=True):
        hold_against_a_student(topic, problem, Random(seed))
        hold_the_slips(problem)


def test_the_gradients_are_the_slopes_of_the_cost():
    for problem in drawn("backprop"):
        printed, vector = Printed(problem), nc.unroll(problem.thetas)

        def J(vector, problem=problem, printed=printed):
            thetas, y = nc.reshape(vector, problem.sizes), problem.data["y"]
            (h,) = nc.feedforward(thetas, [problem.data["x"]], printed.neuron)
            losses = (h - y) ** 2 / 2 if printed.squared else -np.log(np.where(y, h, 1 - h))
            return losses.sum() + nc.propagation.penalty(thetas, printed.number("λ"), 1)

        slopes = nc.reshape(nc.numerical_gradient(J, vector), problem.sizes)
        for step in problem.steps[12:15]:
            i, j, l = map(int, re.findall(r"\d", plain(step.name)))
            assert step.value == pytest.approx(slopes[l - 1][i - 1, j], abs=1e-6)


@pytest.mark.parametrize("topic", ["forward", "cost", "backprop", "numerical"])
def test_a_slip_is_charged_once(topic):
    class Careless(Student):
        def write(self, name, value):
            return super().write(name, value + 0.03 * (name == self.wrong))

    followed = 0
    for problem in drawn(topic, range(8)):
        printed = Printed(problem)
        for i, name in enumerate(printed.asked):
            student = Careless(printed, lambda value, places=problem.places: round(value, places))
            student.wrong = name
            found = statuses(problem, typed(problem, student.answers(topic)))
            assert found.index("wrong") == i and found.count("wrong") == 1
            followed += found.count("follows")
    assert followed >= 8


def test_a_count_of_weights_follows_from_a_wrong_shape():
    (problem,) = drawn("shapes", [0])
    rows, columns, *rest = (int(step.value) for step in problem.steps)
    rest[4:6] = rest[4] - rows, rest[5] - rows
    found = statuses(problem, list(map(str, [rows, columns - 1, *rest])))
    assert found == ["right", "wrong", *["right"] * 4, "follows", "follows", *["right"] * 3]


def test_a_second_slip_is_named_from_the_learners_own_numbers_across_a_blank():
    problem = next(p for p in drawn("forward") if p.design.neuron == "sigmoid")
    a2 = [1, nc.sigmoid(3.0), problem.steps[3].value]
    z3 = problem.thetas[1] @ a2
    texts = ["3", "", "", "", f"{z3[0]:.3f}", "", f"{z3[1] - problem.thetas[1][1, 0]:.3f}", ""]
    judgements = judge(problem.steps, 3, texts)
    assert (judgements[4].status, judgements[4].after) == ("follows", [problem.steps[0]])
    assert [slip.name for slip in judgements[6].slips] == ["bias-unit-wrong"]


@pytest.mark.parametrize("topic", ["forward", "cost", "backprop", "numerical"])
def test_too_few_decimals_are_never_called_wrong(topic):
    for problem in drawn(topic):
        exact = [step.value for step in problem.steps]
        assert set(statuses(problem, [f"{value:.2f}" for value in exact])) <= {"right", "rough"}
        assert set(statuses(problem, [repr(value) for value in exact])) == {"right"}


def test_a_relu_that_is_off_passes_nothing_back():
    problem = next(p for p in drawn("backprop") if p.design.neuron == "relu")
    values = [step.value for step in problem.steps]
    off = next(i for i in (10, 11) if values[i] == 0)
    values[off] = problem.steps[off].slips[0].formula.value
    judgement = judge(problem.steps, 3, typed(problem, values))[off]
    assert [slip.name for slip in judgement.slips] == ["hidden-delta-no-slope"]


@each_topic
def test_the_key_gives_the_very_values_that_pass(topic):
    for problem in drawn(topic, range(5)):
        for i, (step, passing) in enumerate(marked(problem)):
            ends = [float(read(end)) for end in passing.split(" to ") if end] or [step.value] * 2
            unit = 10**-problem.places
            for value in [ends[0] - unit, *ends, ends[1] + unit]:
                texts = [""] * len(problem.steps)
                texts[i] = typed(problem, [value])[0]
                assert (statuses(problem, texts)[i] == "right") == (value in ends)


def test_slips_have_the_checkers_names():
    names = {mistake.name for exercise in EXERCISES.values() for mistake in exercise.mistakes}
    steps = [step for topic in TOPICS for problem in drawn(topic) for step in problem.steps]
    assert {slip.name for step in steps for slip in step.slips} - names == set()


def test_the_neuron_and_the_loss_vary_but_not_within_a_series():
    assert len({problem.design for problem in drawn("backprop", range(60))}) == 6
    series = list(islice(problems("backprop", 3), 20))
    assert len({problem.design for problem in series}) == 1
    assert len({problem.steps[-1].value for problem in series}) == 20


@pytest.mark.parametrize(
    "text", ["-0.25", "−0,25", " -,25 ", "- 0.250", "–.25", "-2.5E-1", "-25e-2", "\xa0-0,25"]
)
def test_a_number_is_read_as_people_type_it(text):
    assert read(text) == -0.25


@pytest.mark.parametrize(
    "text", ["nan", "inf", "1/4", "1,2,3", "1.000,5", "1 2", "1_0", "-", "1e999", "<b>", "9" * 999]
)
def test_other_text_is_no_number(text):
    assert read(text) is None


@each_topic
def test_wild_values_are_judged_without_an_error(topic):
    random, wild = Random(0), ["0", "1", "-1", "9e99", "-9e99", "1e-99", "", "x", "1000"]
    for problem in drawn(topic):
        found = statuses(problem, random.choices(wild, k=len(problem.steps)))
        assert len(found) == len(problem.steps)
        assert statuses(problem, ["9e99"] * len(problem.steps))[0] == "wrong"


def test_the_form_checks_helps_and_shows_the_steps_after_a_try():
    form = practice("backprop", seed=1)
    first, second, *_ = form.fields
    assert (first.description, form.fields[-1].description[:5]) == ("z₁⁽²⁾", "new Θ")
    first.value = "<i>one</i>"
    assert "Type just one number" in form.remarks[0].value and "<i>" not in form.remarks[0].value
    form.button.click()
    assert "<b>" not in form.steps.value
    z = form.problem.steps[0].slips[0].formula.value
    first.value = f"{z:.3f}".replace(".", ",")
    second.value = f"{nc.neurons.NEURONS[form.problem.design.neuron].g(np.array(z)):.3f}"
    assert "bias-unit-wrong" in form.remarks[0].value and "Follows" in form.remarks[1].value
    assert "1 to correct, 1 following from an earlier slip, 16 still" in form.summary.value
    form.button.click()
    assert all(step.worked() in form.steps.value for step in form.problem.steps)
    for field, step in zip(form.fields, form.problem.steps, strict=True):
        field.value = f"{step.value:.3f}"
    assert "All 18 are right" in form.summary.value


def test_a_problem_is_new_unless_its_seed_is_given():
    forms = [practice("cost") for _ in range(3)]
    assert len({form.call for form in forms}) > 1
    assert eval(forms[0].call).as_page() == forms[0].as_page()


def test_a_wrong_topic_or_seed_is_refused():
    with pytest.raises(ValueError, match="one of .*'backprop'.*but it is 'backward'"):
        practice("backward")
    with pytest.raises(TypeError, match="whole number"):
        practice("cost", seed=0.5)
