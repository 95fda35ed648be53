//! A hierarchy of shortcuts over a grid of any costs.
