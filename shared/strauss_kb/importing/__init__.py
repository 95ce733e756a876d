"""Reading ADR folders and OKF bundles, and drafting records from them."""
