//! Tests of the real binary. They share one test program, because each one more is another long link.

mod harness;

mod accounts;
mod backup;
mod browsers;
mod cdn;
mod changes;
mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod comments;
mod crashes;
mod files;
mod history;
mod limits;
mod live;
mod load;
mod mail;
mod matrix;
mod media;
mod pressure;
mod releases;
mod retention;
mod revocation;
mod socket_limits;
mod transfer;
