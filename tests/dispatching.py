from kernel.inputs import dispatches, kernels_to_run


def plain_dispatches(case, target):
    """One for each kernel, with the same scalars on both inputs."""
    return [[*dispatches(case, kernel, target)][-1] for kernel in kernels_to_run(case)]


def varied_dispatches(case, target):
    return [next(dispatches(case, kernel, target)) for kernel in kernels_to_run(case)]
