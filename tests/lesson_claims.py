"""What the lessons' prose claims, as expressions that hold in a kernel that has run the lesson.

nbval compares the output of the cells tagged `nbval-check-output`. Results of training differ a
little between processors, so those are held here, to the prose's own precision. The pass through
JupyterLab evaluates them. The claims about widgets are in `tests/widgets`.
"""

from nncourse.course import notebooks

CLAIMS = {
    "00": [
        "net.accuracy(X_val, y_val) > 0.9",
        "np.any(answers != y_val[55:70])",
        "0.05 < np.mean(nc.predict(untrained, X_val) == y_val) < 0.15",
        "abs(slope - 4) < 0.3 and abs(intercept + 20) < 6",
        "plays.argmax() == np.argmax(chances) == 1",
    ],
    "primer": ["abs(2 * weight + bias - 7) < 0.2"],
    "01": ["abs(spikes.mean() - 0.731) < 0.01", "sigmoid_gradient(z).max() == 0.25"],
    "02": ["[round(s) for s in scores[::2]] == [81, 44, 8]", "y_train[0] != 0"],
    "03": [
        "round(0.9 * (1 - 0.2) * 0.6, 9) == 0.432",
        "np.allclose(nc.sigmoid(np.log(p / (1 - p))), p)",
        "runs['α = 0.03'][-1] > 2 * runs['α = 0.5'][-1] > 2.5 * best.fun",
        "np.diff(runs['α = 0.5']).max() < 0 < np.diff(runs['α = 5'][20:]).max()",
        "0.94 < np.mean(predict_one_vs_all(all_theta, X_train) == y_train) < 0.96",
        "0.89 < np.mean(answers == y_val) < 0.91",
        *(  # high variance: two halves of the digits give unlike weights, but only at a small λ
            f"np.corrcoef([nc.one_vs_all(X_train[h::2], y_train[h::2] // 5, 2, {lam})[0, 1:]"
            f" for h in (0, 1)])[0, 1] {likeness}"
            for lam, likeness in [(0.01, "< 0.4"), (1000, "> 0.9")]
        ),
        "counts.diagonal().argmin() == 2 and set(counts.diagonal().argsort()[-2:]) == {0, 1}",
        "min(counts[4, 9], counts[9, 4], counts[7, 9], counts[9, 7]) >= 3",
    ],
    "04": [
        "np.array_equal(nc.activations(stripe, points)[1].min(axis=1) > 0.5, inside)",
        "np.array_equal(nc.feedforward(stripe, points)[:, 0] > 0.5, inside)",
        "np.mean(predict(digit_thetas, X_train) == y_train) > 0.99",
        "0.922 < np.mean(predict(digit_thetas, X_val) == y_val) < 0.945",
        "min(np.bincount(y_val[predict(digit_thetas, X_val) != y_val])[2:]) >= 3",
        "nc.activations(xnor_weights(), [[1, 1], [0, 0], [0, 1], [1, 0]])[1].round().tolist()"
        " == [[1, 0], [0, 1], [0, 0], [0, 0]]",
    ],
    "05": [
        "(-np.log([0.7, 0.4, 0.9])).round(2).tolist() == [0.36, 0.92, 0.11]",
        "abs(np.mean(losses) - data_term) < 1e-9 < whole - data_term",
        "abs(path[0] - path[-1]) < 1e-9 and path[15] > 2 * path[0]",
        "nc.sigmoid(36) < 1 == nc.sigmoid(37)",
    ],
    "06": [
        "0.28 < np.mean(np.abs(delta2)) / np.mean(np.abs(delta3)) < 0.38",
        "np.all(np.diff(typical) > 0) and 4.5 < (typical[-1] / typical[0]) ** (1 / 6) < 5.5",
        "7000 < typical[-1] / typical[0] < 15_000",
        "strengths['cross-entropy'][0] > 0.999 and strengths['squared error'][0] < 0.001",
        "np.allclose(tanh_hidden_delta(delta3, Theta2, np.zeros(2)),"
        " 4 * hidden_delta(delta3, Theta2, np.zeros(2)))",
        "all(np.allclose(slow, fast) for slow, fast in zip(*results))",
        "not mine.loops('backprop') and mine.loops('backprop_loop')",
    ],
    "07": [
        "[round(((1 + e) ** 3 - 1) / e, 6) for e in (0.1, 0.01, 0.001)]"
        " == [3.31, 3.0301, 3.003001]",
        "[round(numerical_gradient(lambda t: t[0] ** 3, np.ones(1), e)[0], 6)"
        " for e in (0.1, 0.01, 0.001)] == [3.01, 3.0001, 3.000001]",
        "difference < 1e-9",
        "gap < 1e-6",
        "np.allclose(numerical_gradient(lambda t: shared_loss(t, 1.5, 2), wbc, 1e-4),"
        " mine.shared_gradient(wbc, 1.5, 2))",
        "nc.check_gradients(*problem, backprop=nc.backprop)",
        "not nc.check_gradients(*problem, backprop=one_entry_off)",
        "not verdict and '3 times too large' in verdict.message and 'np.mean' in verdict.message",
    ],
    "08": [
        "abs(J(start) - 6.93) < 0.6 and verdict.passed",
        "len(every_tenth) == len(descent) == 8 and lbfgs[20] < descent[-1]",
        "0.91 < np.mean(predict(trained, X_val) == y_val) < 0.935",
        "np.mean(predict(by_descent, X_val) == y_val) > 0.8",
        "max(lines['100 units']) > max(lines['25 units']) > max(lines['10 units'])",
        "all(line[lambdas.index(1)] > max(line) - 0.5 for line in lines.values())",
        "min(growth['training']) > 95 and min(np.diff(growth['validation'])) > 2",
        "growth['training'][-1] > growth['validation'][-1] + 3",
        "0.945 < test_accuracy < 0.96",
    ],
    "09": [
        "0.91 < scores['25 sigmoid units'] < 0.94",
        "0.012 < scores['300 sigmoid units'] - scores['25 sigmoid units'] < 0.03",
        "0.002 < scores['300 rectified units'] - scores['300 sigmoid units'] < 0.02",
        "valley['μ = 0'][-1] > 1000 * valley['μ = 0.9'][-1]",
        "trial[100, 0] > trial[4000, 0] + 0.1 and trial[100, 0.9] > trial[100, 0] + 0.01",
        "abs(scores['+ mini-batches, momentum'] - scores['300 rectified units']) < 0.01",
        "min(fits['300 rectified units'], fits['+ mini-batches, momentum']) > 0.999",
        "fits['+ distortions'] < 0.995",
        "0.48 < mistakes['+ distortions'] / mistakes['+ mini-batches, momentum'] < 0.72",
        "mistakes['+ distortions'] < min(3, mistakes['25 sigmoid units'] / 2)",
        "len(wrong) <= 150",
    ],
    "10": [
        "test_accuracy >= 0.975",
        # Below -88, a learner's own sigmoid would overflow in float32.
        "(nc.activations(thetas, digits, 'relu')[1] @ thetas[1][:, 1:].T).min() > -80",
        "moved_score < 0.75 and recentred_score > 0.95",
        "first == 2 and naive.min() > 0.1",
        "read(found).tolist() == [4, 7, 2]",
        "net.accuracy(X_val, y_val) >= 0.95",
        "set(lazy.predict(rare)) == {'Adelie'}",
        "round(lazy.accuracy(rare, rare['species']), 2) == 0.95",
    ],
}
LESSONS = {
    key: path for path in notebooks.lessons() if (key := path.name.partition("_")[0]) in CLAIMS
}


def printed(cell):
    """What a cell has printed. A notebook's file may hold it as a list of lines."""
    return "".join("".join(output.get("text", "")) for output in cell.get("outputs", []))
