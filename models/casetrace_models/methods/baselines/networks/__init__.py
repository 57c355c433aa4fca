"""The baselines' networks and their training. Only these modules import torch."""
