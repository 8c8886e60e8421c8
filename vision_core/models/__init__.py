"""The neural networks that analyze a photo. Importing `pipeline` or a head imports torch."""
