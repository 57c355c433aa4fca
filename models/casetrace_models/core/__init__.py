"""What every layer uses: documents, errors, parameters, storage, scores, devices and progress."""
