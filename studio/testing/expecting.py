"""Unlike `assert`, this also works under `python -O`."""


def expect(holds: bool, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)
