"""The fusion network, a file per stage. Only `estimator` and `params` load without torch."""
