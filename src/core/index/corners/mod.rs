//! Hub labels over the corners of an even grid.
