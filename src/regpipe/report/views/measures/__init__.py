"""The parts of the appendix on a model's sample and measures."""
