"""The code behind comd-validate, comd-bench and comd-plot. Only their command lines are public."""
