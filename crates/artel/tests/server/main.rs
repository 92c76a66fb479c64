//! Tests of the real binary. They share one test program, because each one more is another long link.

mod harness;

mod accounts;
mod browsers;
mod changes;
mod cli;
mod comments;
mod files;
mod limits;
mod live;
mod mail;
mod matrix;
mod revocation;
