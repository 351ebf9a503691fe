"""One module for each stage of an analysis, named after what it makes.

A stage's `run` takes what earlier stages made, each under its module's name, and after the star its settings. It
receives nothing else. Its `check`, if it has one, quickly raises whatever `run` would refuse, and its
`KEY` is where in a model that is reported.
"""
