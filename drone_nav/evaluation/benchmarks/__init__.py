"""Speed benchmarks of each feature, against baselines that are timed in the same run."""
