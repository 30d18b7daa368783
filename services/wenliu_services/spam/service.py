"""The spam service."""

import numpy as np

from wenliu.runtime.feedback import Report
from wenliu.runtime.service import Context, Service
from wenliu.v1.spam_pb2 import CheckSpamRequest
from wenliu_services.spam.filter import SPAM
from wenliu_services.spam.servicer import SpamServicer
from wenliu_services.spam.stage import SpamStage
from wenliu_services.spam.state import LiveFilter


def build(context: Context) -> Service:
    live = LiveFilter(context.store, context.peers)
    servicer = SpamServicer(live, context.peers)
    servicer.check_spam(CheckSpamRequest(text="文流"))
    live.current().with_feedback([Report(SPAM, np.zeros(1, np.uint32))])
    return Service(SpamStage(live), {"Spam": servicer})
