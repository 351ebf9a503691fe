"""Cohen's names for the size of an effect."""


def effect_size(f2: float) -> str:
    return "large" if f2 >= 0.35 else "medium" if f2 >= 0.15 else "small" if f2 >= 0.02 else "negligible"
