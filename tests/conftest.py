import os

# The tests already run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
