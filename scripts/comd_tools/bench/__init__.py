"""comd-bench: measures speed, memory and scaling."""
