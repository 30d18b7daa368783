"""A sentiment model is a `Classifier` of three fixed classes, over the features of sentiment."""

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.errors import InvalidInput
from wenliu_services.classifier.labeller import Labels
from wenliu_services.classifier.model import Classifier

SENTIMENTS = NEGATIVE, NEUTRAL, POSITIVE = "negative", "neutral", "positive"
SIGNS = {NEGATIVE: -1.0, NEUTRAL: 0.0, POSITIVE: 1.0}

_SPELLINGS = {
    NEGATIVE: "neg 负面 負面 消极 消極 差评 差評 利空",
    NEUTRAL: "neu 中性 中立 中评 中評",
    POSITIVE: "pos 正面 积极 積極 好评 好評 利好",
}


def load_sentiment(arrays: Arrays) -> Classifier:
    # A user's classifier of categories may have the same three names, but has other features.
    if "sentiment" not in arrays or tuple(arrays["categories"].ravel()) != SENTIMENTS:
        raise ValueError("`wenliu train sentiment` did not write it")
    return Classifier.of_arrays(arrays)


def sentiment_arrays(model: Classifier) -> Arrays:
    return model.arrays() | {"sentiment": np.array(True)}


def sentiment_scores(labels: Labels) -> list[float]:
    """The chance that each text is positive, less the chance that it is negative."""
    chances = labels.verdicts.probabilities
    scores: list[float] = (chances[:, -1] - chances[:, 0]).tolist()
    for place, sentiment in labels.reported.items():
        scores[place] = SIGNS[sentiment]
    return scores


def checked_sentiment(label: str) -> str:
    """Numbers are refused, since 0 is negative in some files and neutral in others."""
    word = label.strip().casefold()
    for sentiment, spellings in _SPELLINGS.items():
        if word in (sentiment, *spellings.split()):
            return sentiment
    raise InvalidInput(f"a sentiment is negative, neutral or positive, not {label!r}")
