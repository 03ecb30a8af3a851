"""An erasure request from its plan to its report."""
