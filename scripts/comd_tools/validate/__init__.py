"""comd-validate: decides whether the results of a CoMD program can be trusted."""
