"""The log of a server process, on standard error."""

import logging


def start_logging(label: str, level: int = logging.INFO) -> None:
    logging.basicConfig(format=f"%(asctime)s {label}: %(message)s", datefmt="%H:%M:%S", force=True)
    logging.getLogger("wenliu").setLevel(level)
