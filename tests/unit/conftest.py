import gc

# Each full collection walks all that is imported. At the default pace that is a tenth of the run.
gc.set_threshold(50_000)
