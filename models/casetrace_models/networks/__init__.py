"""The fusion network's stages, a file each, and how the two presets train them."""
