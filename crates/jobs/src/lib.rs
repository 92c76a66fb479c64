//! Consumers of the event table.
