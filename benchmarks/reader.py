"""`train_digit_reader` for ten seeds, beside PyTorch with the same recipe and its usual one."""

from functools import partial
from itertools import pairwise
from statistics import median

import numpy as np
import torch
from torch import nn

import nncourse as nc
from benchmarks.timing import duration, report, seconds
from nncourse.reader import distortions as D
from nncourse.reader import training as T

DEFAULTS = nc.train_digit_reader.__kwdefaults__
SIZES = [400, *DEFAULTS["hidden"], 10]
STEPS = 5000 // T.BATCH


def distorted_in_torch(images, alike):
    """The same distortions, with `grid_sample`. Digits that share one are its channels."""
    images = images.view(-1, alike, 20, 20)
    groups, bumps, slope = len(images), torch.from_numpy(D.BUMPS), torch.from_numpy(D.SLOPE)
    turn, slant, taller, wider, down, right, pen = torch.randn(7, groups, 1, 1)
    smooth_noise = torch.randn(3, groups, len(bumps)) @ bumps
    bend_down, bend_right, fade = smooth_noise.view(3, groups, 20, 20)
    v, u = torch.from_numpy(np.indices((20, 20), np.float32) - 9.5)
    rows = v * (D.STRETCH * taller).exp() + u * D.TURN * turn + D.SHIFT * down
    columns = (
        u * (D.STRETCH * wider).exp() + v * (D.SLANT * slant - D.TURN * turn) + D.SHIFT * right
    )
    grid = torch.stack([columns + D.BEND * bend_right, rows + D.BEND * bend_down], -1) / 10
    edges = torch.hypot(slope @ images, images @ slope.T)
    darkest = images.amax((2, 3), keepdim=True)
    inked = (images + D.PEN * pen[:, None] * edges).clamp(images.clamp(max=0), darkest)
    moved = torch.nn.functional.grid_sample(inked, grid, "bicubic", align_corners=False)
    return (moved * (1 + D.FADE * fade[:, None]).clamp(0, D.DARKEST)).view(-1, 400)


def layers_in_torch(inputs):
    linear = [nn.Linear(*sizes) for sizes in pairwise([inputs, *SIZES[1:]])]
    return linear, nn.Sequential(*[part for layer in linear for part in (nn.ReLU(), layer)][1:])


def train_in_torch(model, linear, loss, optimizer, adjust, epochs, alike, squeeze):
    """`adjust()` runs after each step. Returns a `Network`."""
    X, y = nc.load_digits()
    X, y = torch.tensor(X, dtype=torch.float32), torch.tensor(y)
    mean, directions = map(torch.tensor, squeeze)
    for _ in range(epochs):
        order = torch.randperm(len(X))
        inputs = torch.cat([distorted_in_torch(X[rows], alike) for rows in order.split(500)]) - mean
        if directions.shape[1] < 400:
            inputs = inputs @ directions
        for rows in torch.randperm(len(X)).split(T.BATCH):
            optimizer.zero_grad()
            loss(model(inputs[rows]), y[order[rows]]).backward()
            optimizer.step()
            adjust()
    thetas = [np.c_[layer.bias.detach(), layer.weight.detach()] for layer in linear]
    return nc.Network(squeeze.fold(thetas), np.arange(10), [], "relu")


def usual_recipe(epochs):
    """Our layers and distortions, with PyTorch's starting weights, softmax, AdamW and one cycle."""
    torch.manual_seed(0)
    linear, model = layers_in_torch(400)
    centring = T.Squeeze(np.float32(nc.load_digits()[0].mean(axis=0)), np.eye(400))
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 3e-3, epochs * STEPS, pct_start=0.05, anneal_strategy="linear"
    )
    loss = torch.nn.CrossEntropyLoss(label_smoothing=T.SMOOTHING)
    return train_in_torch(model, linear, loss, optimizer, rates.step, epochs, 1, centring)


def our_recipe(epochs):
    """Our principal components, starting weights, cost, rates and shared distortions too."""

    def loss(Z, y):
        return 10 * torch.nn.functional.binary_cross_entropy_with_logits(Z, targets[y])

    torch.manual_seed(0)
    linear, model = layers_in_torch(T.DIRECTIONS)
    squeeze = T.principal_components(nc.distort(np.float32(nc.load_digits()[0][::3])))
    start = T.starting_weights(SIZES, squeeze, np.random.default_rng(0))
    for layer, theta in zip(linear, start, strict=True):
        layer.bias.data[:], layer.weight.data[:] = map(torch.tensor, (theta[:, 0], theta[:, 1:]))
    groups = [
        {"params": [layer.weight for layer in linear], "weight_decay": T.DECAY},
        {"params": [layer.bias for layer in linear]},
    ]
    optimizer = torch.optim.SGD(groups, T.LEARNING_RATES["relu"], T.MOMENTUM, fused=True)
    shares = [*T.schedule(epochs, STEPS).ravel().tolist(), 0]
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, shares.__getitem__)
    targets = (1 - T.SMOOTHING) * torch.eye(10) + T.SMOOTHING / 10
    return train_in_torch(model, linear, loss, optimizer, rates.step, epochs, T.ALIKE, squeeze)


def timed(name, train):
    nets = []
    time = seconds(lambda: nets.append(train()))
    accuracy = nets[0].accuracy(*nc.load_digits("test"))
    print(f"{name}: {duration(time)}, test accuracy {accuracy:.2%}", flush=True)
    return time, accuracy


def run(arguments):
    ours = [timed(f"Seed {k}", partial(nc.train_digit_reader, seed=k))[0] for k in range(10)]
    times = {"ours": median(ours)}

    def trial(threads):
        torch.set_num_threads(threads)
        return seconds(partial(usual_recipe, 4))

    usual_recipe(1)  # its first run is slow
    threads = min([1, 2], key=trial)
    torch.set_num_threads(threads)
    print(f"PyTorch is quickest on {threads} threads.")
    name, epochs = "PyTorch, our recipe", DEFAULTS["epochs"]
    times[name] = timed(name, partial(our_recipe, epochs))[0]
    # Only the first run that reaches 99% counts, and one seed is enough: both favour PyTorch.
    for longer in epochs, epochs * 3 // 2, epochs * 2:
        time, accuracy = timed(
            f"PyTorch, usual recipe, {longer} epochs", partial(usual_recipe, longer)
        )
        if accuracy >= 0.99:
            break
    times[f"PyTorch, usual recipe, to {accuracy:.2%}"] = time
    report("train_digit_reader", times)
