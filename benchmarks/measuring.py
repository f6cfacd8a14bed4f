import time

import numpy as np


def cpu_ms(work, inputs):
    """Mean CPU time of `work` over the inputs, after one call to warm up."""
    inputs = list(inputs)
    work(inputs[0])
    began = time.process_time()
    for value in inputs:
        work(value)
    return 1000 * (time.process_time() - began) / len(inputs)


def row(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def average_precision(detections, positives):
    """From (score, is right) pairs, and the number of things that were there to find."""
    right = np.array([is_right for _, is_right in sorted(detections, reverse=True)], float)
    return float((np.cumsum(right) / np.arange(1, len(right) + 1) * right).sum() / positives)
