"""The methods that the fusion network is compared with, a file each."""
