"""Each exercise's hints: first the idea, then the tools."""

HINTS: dict[str, tuple[str, ...]] = {
    "binary_threshold": (
        "Comparing an array with a number compares every entry, so you need no `if` and no loop.",
        "`np.where` picks between two values, entry by entry. Mind what happens at exactly 0.",
    ),
    "rectified_linear": (
        "Each output is the larger of two numbers. Which two?",
        "`np.maximum` compares entry by entry, while `np.max` finds one number for a whole array.",
    ),
    "sigmoid": (
        "It should give 0.5 at z = 0, nearly 1 for a large z, and nearly 0 for a very negative z.",
        "`np.exp` works on a whole array. The denominator has two terms, so it needs brackets.",
    ),
    "sigmoid_gradient": (
        "The slope can be written with the sigmoid's output alone. It peaks at 0.25, at z = 0.",
        "Compute the output a first. The slope is a product that vanishes at a = 0 and at a = 1.",
    ),
    "template_update": (
        "Make the guess before you change anything: `W @ x` holds the votes for each class.",
        "Work on `W.copy()`. One row gains x and one loses it, even if they are the same row.",
    ),
    "count_features": (
        "Two inputs up to degree 2 give six terms: 1, a, b, aa, ab and bb. Try three by hand.",
        "Treat 1 as one more input. Then every term is exactly `degree` picks, repeats allowed.",
        "There are `math.comb(s + k - 1, k)` ways to make k such picks from s things.",
    ),
    "logistic_cost": (
        "Start with h, one probability for each example. `theta[0]` is the bias; X has no ones.",
        "An example costs -log(h) if y is 1, and -log(1 - h) if y is 0. Average those first.",
        "Then add the squares of all the weights but the bias, times lam / (2m).",
    ),
    "logistic_gradient": (
        "Put a column of ones before X. A weight's slope is the average of error times its input.",
        "The errors h - y are `(m,)` and the inputs `(m, n + 1)`. Which product gives `(n + 1,)`?",
        "The penalty adds lam / m times each weight to that weight's slope, the bias excepted.",
    ),
    "one_vs_all": (
        "Train one logistic classifier for each class k. Its targets say whether `y == k`.",
        "`scipy.optimize.minimize` takes a cost, a starting theta, `args`, and a gradient as "
        "`jac`. The `.x` of its result is one row of your answer.",
    ),
    "predict_one_vs_all": (
        "Score every example with every classifier: an `(m, K)` matrix. Remember the bias.",
        "`np.argmax` says where the largest entry is. You want one answer for each row.",
    ),
    "xnor_weights": (
        "XNOR is on when both inputs are on, or when neither is. That sentence has three gates.",
        "Each row is one gate: its bias, then two weights. The shapes are `(2, 3)` and `(1, 3)`.",
        "With weights of 20 and 20, z is the bias plus 0, 20 or 40. Which bias makes AND? And OR?",
    ),
    "feedforward": (
        "Every layer does the same three things: add the bias unit, weigh, and squash.",
        "The activations are `(m, s + 1)` and the matrix is `(t, s + 1)`. You want `(m, t)`.",
    ),
    "predict": (
        "`feedforward` gives each example a row of K outputs. Which one does the network believe?",
        "`np.argmax` needs an axis. Labels start at 0, as its answers do.",
    ),
    "one_hot": (
        "Start from an `(m, K)` matrix of zeros. Each row needs exactly one 1.",
        "An example's label is the number of the column to set. Take K from `num_classes`.",
    ),
    "cost": (
        "Get it right at `lam = 0` first: it is the logistic cost, once for each of the K outputs.",
        "H and Y are both `(m, K)`. Multiply entry by entry, add everything up, and divide by m.",
        "The penalty adds up the squares in every matrix outside column 0, times lam / (2m).",
    ),
    "backprop": (
        "Run forward and keep each layer's activations. The output layer's delta is h - y.",
        "A matrix's gradient is the deltas after it times the activations before it, averaged "
        "over the examples. Get the output layer right first, and add the penalty last.",
        "To go back a layer, send delta through the same weights, drop the bias unit's column, "
        "and multiply entry by entry by the sigmoid's slope.",
    ),
    "unroll": (
        "Flatten each matrix, and join the pieces end to end with `np.concatenate`.",
        'NumPy flattens row by row unless you pass `order="F"`.',
    ),
    "reshape": (
        "A matrix has a row for each unit it feeds, and a column for each it reads, plus the bias.",
        "Keep count of the weights used so far, and fill each matrix in the order of `unroll`.",
    ),
    "numerical_gradient": (
        "For one entry at a time, measure f a little above and a little below: rise over run.",
        "`plus = theta` makes no copy. Add and subtract a fresh vector, 0 in all but one entry.",
    ),
    "random_weights": (
        "Make one matrix for each pair of neighbouring layers, with a column more for the bias.",
        "`np.random.default_rng().uniform` takes the two ends of a range, and a shape.",
    ),
    "gradient_descent": (
        "`gradient` is a function. Call it again at every step, because theta has moved.",
        "Step against the gradient, scaled by the rate. `-=` would change the caller's array.",
    ),
}
