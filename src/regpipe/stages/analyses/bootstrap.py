"""Bootstrap intervals."""

from regpipe.data.sample.score import Scored
from regpipe.inference.records import Unavailable
from regpipe.models.fit import Fit
from regpipe.models.model import Model
from regpipe.resampling import bootstrap as bootstrapping


def run(
    model: Model, scored: Scored, enter: Fit, *, bootstrap: int, seed: int
) -> bootstrapping.Bootstrap | Unavailable:
    return bootstrapping.bootstrap(model, scored.sample, enter, bootstrap, seed)
