"""The math, the data and the models behind the lessons: `import nncourse as nc`."""

from nncourse.datasets.course_files import load_course_digits, load_course_weights
from nncourse.datasets.digits import load_digits
from nncourse.datasets.splits import split
from nncourse.datasets.tables import from_table, load_penguins
from nncourse.datasets.toys import bars, toy_data
from nncourse.features import count_features, polynomial_features
from nncourse.gradient_check import numerical_gradient, relative_difference
from nncourse.logistic import logistic_cost, logistic_gradient, predict_one_vs_all
from nncourse.model.one_vs_all import one_vs_all
from nncourse.model.probing import check_gradients
from nncourse.model.trained import Network, load_network
from nncourse.model.training import train
from nncourse.network import activations, backprop, cost, feedforward, one_hot, predict
from nncourse.neurons import (
    binary_threshold,
    linear,
    rectified_linear,
    sigmoid,
    sigmoid_gradient,
    stochastic_binary,
)
from nncourse.optimizers import gradient_descent, momentum_step
from nncourse.propagation import with_bias
from nncourse.reader.distortions import distort
from nncourse.reader.reading import read_digit, read_digits
from nncourse.reader.training import train_digit_reader
from nncourse.templates import template_update, train_templates
from nncourse.weights import random_weights, reshape, unroll

__all__ = [
    "Network",
    "activations",
    "backprop",
    "bars",
    "binary_threshold",
    "check_gradients",
    "cost",
    "count_features",
    "distort",
    "feedforward",
    "from_table",
    "gradient_descent",
    "linear",
    "load_course_digits",
    "load_course_weights",
    "load_digits",
    "load_network",
    "load_penguins",
    "logistic_cost",
    "logistic_gradient",
    "momentum_step",
    "numerical_gradient",
    "one_hot",
    "one_vs_all",
    "polynomial_features",
    "predict",
    "predict_one_vs_all",
    "random_weights",
    "read_digit",
    "read_digits",
    "rectified_linear",
    "relative_difference",
    "reshape",
    "sigmoid",
    "sigmoid_gradient",
    "split",
    "stochastic_binary",
    "template_update",
    "toy_data",
    "train",
    "train_digit_reader",
    "train_templates",
    "unroll",
    "with_bias",
]
