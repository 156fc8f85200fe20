"""Questions that come before a model, or after it: signals, profiles, clusters, prescriptions."""
