"""STCSMM (Peng et al., 2019): a Siamese matcher of text pairs, and K-means by its distance."""
