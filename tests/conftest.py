import os

from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers already fill the cores

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
