"""Effects, confirmation and noise, as pure functions."""


def t_quantile(freedom: int, share: float) -> float:
    from scipy.special import stdtrit  # it takes a third of a second to import, and many commands never need it

    return float(stdtrit(freedom, share))
