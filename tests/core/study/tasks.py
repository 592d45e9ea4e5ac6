"""Tasks that misbehave on purpose. Workers import them from here."""

import os
import time

from core.language import message
from core.training.history import Progress


class Echo:
    def run(self, watch):
        watch(Progress(0.5, message("Halfway")))
        return os.getpid(), os.environ.get("OMP_NUM_THREADS")


class Endless:
    number = 1

    def __init__(self, listens=True):
        self.listens = listens

    def run(self, watch):
        watch(Progress(0.1, message("Begun")))
        while True:
            time.sleep(0.01)
            if self.listens:
                watch(Progress(0.1, message("Going")))


class Dies:
    def run(self, watch):
        os._exit(9)


class Raises:
    def __init__(self, error):
        self.error = error

    def run(self, watch):
        raise self.error
