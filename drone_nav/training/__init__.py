"""SuReAL: a supervised learner for Stage 1 beside a PPO learner for Stage 2."""
