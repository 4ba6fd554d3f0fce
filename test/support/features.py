"""Small models of features, trained as a user would."""

import numpy as np

from system1_agent.learning.examples import Examples
from system1_agent.learning.features_training import train_features


def threshold_model(folder, deciding="gap", other="shake", labels=("near", "far")):
    """Says the first label while the deciding feature is at most 0.5."""
    values = np.tile([0.1, 0.4, 0.6, 0.9], 25)
    rows = np.column_stack([np.arange(100) % 7, values]).astype(np.float32)
    folder.mkdir()
    examples = Examples((other, deciding), labels, rows, (values > 0.5).astype(int), [])
    train_features(examples).save(folder)
    return str(folder)
