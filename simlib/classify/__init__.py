"""Text classification: learns categories from labelled documents, and applies them with a calibrated confidence.

Read `classifier.py` first, which has the public class; then `training.py` and `model.py`.
"""
